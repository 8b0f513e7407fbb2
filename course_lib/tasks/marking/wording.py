"""The words that the scorer knows.

It reads English, German, French, Spanish, Italian, Portuguese, Russian, Japanese,
Chinese and Korean. A word that means something else in another of them does little
harm, since most of these lists only make the scorer say that it cannot tell.
"""

import regex

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー"


def any_of(spaced: str, unspaced: str = "") -> regex.Pattern[str]:
    """A pattern for any of some words. In `spaced`, an underscore joins a phrase."""
    words = "|".join(spaced.split()).replace("_", r"\s+")
    choices = [rf"(?<!\w)(?:{words})(?!\w)", *unspaced.split()]
    return regex.compile("|".join(choices), regex.IGNORECASE)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


ENGLISH = word_set(
    """a about according all also am an and answer any are as at based be
    because been being both by can correct d did do does each exactly final for
    found from get gets had has have he her here him his how i in indeed into is
    it its just ll m many me anything something much must my need needs of on
    our per please re result s shall she should so still sure that the their
    them then there therefore these they this those thus to total up us ve was
    we were what when where which who whom whose why will with within you
    your"""
)
# The commonest words of the languages that write 2,5 for two and a half.
CONTINENTAL = word_set(
    """der die das den dem des ein eine einen einem ist sind hat haben wird
    wurde werden sie es ich ihr ihre ihnen von vom im um mit für und auf bei zu
    zum laut pro wie wer wann welche welcher viele le la les l un une est sont
    été ont vous avez il elle c de du à au aux par pour et en dans selon qui que
    quel quelle combien el los las una son fue ha tiene tienes del al por para y
    con según se su cuál quién lo gli è sono di da della nel alle e secondo os
    um uma é são foi tem você na em pelo pela com в на с у и по это вас вам из
    за до для согласно составляет является"""
)
UNSPACED_GRAMMAR = regex.compile(
    "です|ます|でした|ました|である|は|是|为|于|有|在|的|니다|요"
)

NEGATION = any_of(
    r"""not no never neither nor none nothing nobody cannot \w+n't without
    except excluding rather_than instead_of other_than unlike anything_but
    far_from hardly nicht nichts kein\w* nie niemals weder statt ohne außer ne
    n' pas jamais aucune? ni sans sauf nunca ningún ninguna tampoco sin non
    nessun\w* senza não nem nenhuma? sem не нет ни без кроме niet geen inte ej
    ikke není nem değil\w* ei tidak bukan không nu δεν όχι لا ليس ليست לא
    नहीं""",
    "ない ません なく なかっ 以外 不 没 沒 非 无 無 未 아니 아닙 아닌 않 없 ไม่",
)
# Directly before a value, these say that it is not the answer.
DENIAL = any_of(
    r"""not never \w+n't no_longer rather_than instead_of
    (?:any|every)\w+_(?:but|except) (?:up|down)_from compared_(?:with|to) nicht
    statt pas no_es no_son no_fue non_è não_é не""",
    "不是 并非 不在",
)
DENIAL_AFTER = any_of(
    r"is_not_(?:the_answer|right|correct) is_(?:wrong|incorrect)",
    "ではありません ではない ではなく じゃない",
)
# A guess, a condition, hearsay, or a thing of the past.
DOUBT = any_of(
    r"""maybe perhaps possibly might could would(?!_be) may_(?:be|have) guess\w*
    unlikely doubt\w* unclear unsure uncertain either whether if unless assum\w+
    suppos\w+ depend\w* example typical\w* usually generally often commonly
    sometimes almost nearly claim\w* alleg\w+ rumou?r\w* myth
    some_(?:say|sources|people) tempting expect\w* thought wrong\w* incorrect\w*
    mistak\w+ false\w* untrue error typo previous\w* former\w* originally
    initially at_first used_to old outdated obsolete earlier once last_year
    propos\w+ planned reject\w* denie[ds] refus\w+ declined fail\w* lost
    rul\w+_out yet pending deputy vice assistant acting interim vielleicht
    möglicherweise könnte wäre falls wenn früher\w* ehemalig\w* falsch peut-être
    pourrait serait si ancien\w* auparavant autrefois faux quizás? tal_vez
    podría sería anterior\w* antes forse potrebbe sarebbe talvez poderia
    возможно может_быть если раньше ранее бывш\w+""",
    "かもしれ でしょうか 以前 かつて もし 可能 也许 或许 如果 曾 아마 예전",
)
# Directly before a value, these make it a bound or a landmark, and not the answer.
RELATION = any_of(
    r"""than over under above below beyond exceeds? at_least before after since
    until between near next_to beside behind opposite outside
    (?:north|south|east|west)_of half(?:_of)? twice double plus like über unter
    als vor nach seit zwischen neben plus_de moins_de avant après entre près_de
    más_de menos_de después_de cerca_de più_di meno_di mais_de более менее
    больше меньше после около [<>≤≥≠]""",
    "超过 少于 多于 [<>≤≥≠]",
)
RELATION_AFTER = any_of(
    r"or and_(?:a_half|up|over|above) plus more fewer less ago bce? short squared",
    r"以上 以下 未満 より 多 半 附近 の近く 이상 \+",
)
ALTERNATIVE = any_of("or oder ou o oppure или", "または あるいは 或 还是 또는")
CONJUNCTION = any_of("and und et y e и", "& / と 和 、")
PAST = any_of("was were used_to previously formerly originally old war était era")
CORRECTION = any_of(
    r"""but however although though whereas actually wait correction instead now
    currently today since replaced superseded changed raised increased reduced
    lowered moved updated revised succeeded in_fact in_your_case sorry aber
    jedoch sondern jetzt inzwischen mais cependant désormais maintenant pero
    sino ahora ma però mas porém agora но однако теперь сейчас""",
    "しかし ですが 現在 但 现在 하지만",
)
# These take back what was said, whatever it was.
RETRACTION = any_of(
    r"""actually wait correction scratch_that i_mean just_kidding
    on_second_thought no_longer any_?more outdated out_of_date obsolete
    superseded replaced reversed
    (?:that|this|which|it)(?:_is|_was|'s)_(?:\w+_)?(?:wrong|incorrect|false|untrue)
    (?:that|this|which|it)(?:_is|_was|'s)_(?:an?_)(?:mistake|error|typo|myth|guess)
    (?:that|this|which|it)(?:_is_not|_isn't|'s_not)_(?:right|correct|true|the_case)
    nicht_mehr ya_no больше_не"""
)
CONCLUSION = any_of(
    r"""so therefore thus hence total together altogether combined in_all leaves
    leaving gives giving makes making answer also_sind insgesamt daher donc
    por_lo_tanto quindi portanto итого""",
    "= したがって 合計 所以 因此 总共",
)
# What stands before a value when a sentence gives it as its point.
COPULA = any_of(
    r"is are was were be by ist sind von est sont par es son fue por è é foi",
    "[:=—] は 是 为",
)
# A value may be true of the opposite of what was asked: sales fell by it, not grew.
OPPOSITES = [
    (any_of(one), any_of(other))
    for one, other in [
        (
            r"gr[eo]w\w* r[io]se increas\w+ gain\w* profit",
            r"f[ae]ll decreas\w+ drop\w* declin\w+ shr[ai]nk loss",
        ),
        ("max(?:imum)? highest largest", "min(?:imum)? lowest smallest"),
        (r"open\w* start\w* beg[aiu]n\w*", r"clos\w+ end(?:s|ed)? finish\w* expir\w+"),
        (r"leav\w+ depart\w*", r"arriv\w+ reach\w*"),
        ("first earliest shortest oldest", "last latest longest newest youngest"),
        ("born", "died"),
        ("net", "gross"),
    ]
]
# The atlas answers with numbers, invented names and ten instruments. Only the last
# can go by another name.
OTHER_NAMES = {
    "accordion": any_of("squeeze-?box squeeze_box"),
    "oboe": any_of("hautbois hautboy"),
    "piano": any_of("keyboards? keys"),
    "violin": any_of("fiddl(?:es?|er)"),
}
# These narrow nothing down.
NEUTRAL = any_of("current standard default overall exact official right name number")

SOURCE = any_of(
    r"""information info data details? records? sources? documents?
    documentation docs pages? passages? handbook manual guide text context
    results? search\w* files? materials? polic(?:y|ies) atlas database entry
    excerpts? tools? answer"""
)
TOLD = (
    "(?:know|known|find|found|determined?|mention(?:s|ed)?|specif(?:y|ied)|say|stated?"
    "|recorded|documented|tell|answer(?:ed)?|sure|certain|confirm|verify|locate|see"
    "|indicated?|disclosed?)"
)
HELD = (
    "(?:provided?|available|given?|list(?:ed)?|contain|have|included?|cover(?:ed)?"
    "|address(?:ed)?|show|appear|returned?|in_the)"
)
NOT = r"(?:not|\w+n't|cannot|never|unable_to|none_of|nothing|no_way_to)"
CANNOT_TELL = any_of(
    rf"""unknown unspecified n/a no_idea silent says?_nothing found_(?:nothing|no)
    no_(?:\w+_)?(?:information|info|record|mention|data|page|details?|reference|answer)s?
    (?:insufficient|{NOT}_(?:have_)?enough)_(?:info|information|data)
    (?:could_|can_)?{NOT}_(?:\w+_){{0,3}}{TOLD}
    unbekannt weiß_(?:\w+_)?nicht keine_(?:\w+_)?(?:informationen?|angaben?)
    nicht_(?:\w+_)?(?:angegeben|erwähnt|genannt|bekannt|finden|sagen|beantworten)
    inconnue? aucune_(?:information|mention) ne_(?:le_)?sais_pas pas_(?:pu_)?trouv\w+
    ne_(?:précise|mentionne)(?:nt)?_pas pas_(?:précisé|mentionné|indiqué)e?
    desconocid[oa] no_(?:lo_)?sé no_(?:se_)?(?:menciona|especifica|indica)n?
    no_(?:\w+_)?(?:encontr\w+|información) non_(?:lo_)?so non_ho_trovato
    non_(?:è_)?(?:specifica|indica|menziona)\w* não_(?:sei|encontrei|menciona|informa)
    неизвестно не_(?:знаю|указан\w*|упомина\w+|наш[её]л) нет_(?:информации|данных)""",
    """わかりません 分かりません 不明 見つかりません
    記載(?:されていません|[がは]ありません)
    情報[がは]ありません 不知道 无法(?:确定|回答|找到)
    (?:没有|未)(?:找到|提到|提及|说明)
    모르겠 모릅니다 정보가.없 찾을.수.없""",
)
# A refusal only when said of a source. "Parking is not provided" is an answer.
WITHHELD = any_of(rf"{NOT}_(?:\w+_){{0,2}}{HELD}")
LACK = any_of("lacks? lacking absent missing omits? unavailable unclear unable sorry")
# What a refusal may go on to say without giving an answer after all.
COURTESY = any_of(
    r"""sorry apolog\w+ unfortunately afraid ask\w* contact\w* check\w*
    consult\w* recommend suggest try want reach_out let_me_know happy_to if_you
    would_you looked leider bitte wenden désolée? veuillez contactez lo_siento
    consulte consulta""",
    "申し訳 すみません ください 抱歉 建议 请 죄송",
)
YES = any_of("yes yeah yep true correct ja oui sí sì sim да", "はい 是的 是 对 네 예")
NO = any_of(
    "no nope false incorrect nein non não нет", "いいえ 不是 不 否 아니요 아니오"
)
