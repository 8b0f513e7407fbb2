"""The units that the scorer can tell apart, and convert."""

from fractions import Fraction
from typing import NamedTuple

import regex

from course_lib.tasks.marking.wording import UNSPACED


class Unit(NamedTuple):
    measure: str
    size: Fraction


# A measure, a size, and the names. A capital letter must be matched as it stands.
TABLE = """
mass 0.001 mg milligram
mass 1 g gram gramm gramme gramo г 克 グラム
mass 1000 kg kilo kilogram kilogramm kilogramme kilogramo кг 公斤 千克 キログラム
mass 1000000 tonne
mass 453.59237 lb
mass 28.349523125 oz ounce
length 0.001 mm millimetre millimeter
length 0.01 cm centimetre centimeter
length 1 m metre meter mètre metro м 米 メートル
length 1000 km kilometre kilometer kilomètre kilómetro км 公里 キロメートル
length 1609.344 mi mile
length 0.3048 ft foot feet
length 0.0254 inch inche
volume 0.001 ml millilitre milliliter
volume 1 l litre liter litro
time 0.001 ms millisecond
time 1 s sec second sekunde sekunden seconde segundo секунд 秒
time 60 min minute minuten minuto minuti минут 分钟 分
time 3600 h hr hour stunde stunden heure hora ore часа часов 小时 時間 시간
time 86400 day tag tage tagen jour día dia giorni день дня дней 天 日 일
time 604800 week woche wochen semaine semana settimane недели недель 周 週間 주
months 1 month monat monate monaten mois mes meses mesi месяца месяцев 个月 か月 ヶ月
months 12 year jahr jahre jahren ans año ano anni лет 年 년
share 1 % percent pct prozent
data 1 byte
data 1000 kB KB kilobyte
data 1000000 MB megabyte
data 1000000000 GB gigabyte
data 1000000000000 TB terabyte
data 125000 Mb megabit
data 125000000 Gb gigabit
power 0.001 mW milliwatt
power 1 W watt
power 1000 kW kilowatt
power 1000000 MW megawatt
celsius 1 °c celsius
fahrenheit 1 °f fahrenheit
dollars 1 $ usd dollar dólar dólare 美元 ドル
dollars 0.01 ¢ cent
euros 1 € eur euro евро 欧元 ユーロ
sterling 1 £ gbp
yen 1 ¥ jpy yen 円
"""
UNITS = {
    name: Unit(measure, Fraction(size))
    for measure, size, *names in map(str.split, TABLE.strip().splitlines())
    for name in names
}
UNSPACED_NAME = regex.compile(
    "|".join(
        name
        for name in sorted(UNITS, key=len, reverse=True)
        if regex.match(f"[{UNSPACED}]", name)
    )
)


def unit_named(word: str) -> Unit | None:
    if unspaced := UNSPACED_NAME.match(word):
        return UNITS[unspaced[0]]
    spellings = (word, word.lower(), word.lower().removesuffix("s"))
    return next((UNITS[name] for name in spellings if name in UNITS), None)


def units_in(text: str) -> set[Unit]:
    """The units that a question names. One letter alone is seldom a unit there."""
    names = regex.findall(r"°?\p{L}{2,}|°\p{L}|[%\p{Sc}]", text)
    names += UNSPACED_NAME.findall(text)
    return {unit for name in names if (unit := unit_named(name))}
