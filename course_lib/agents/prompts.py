"""The instructions that the library's agents send. Changing a word here means recording the lessons again."""

DIRECT = 'Answer at once, with no working. Reply with only JSON, such as {"answer": 12} or {"answer": "Rome"}.'
COT = "Think step by step, briefly. Then end with one line: Final Answer: the number or name"

RULES = """Answer the question with your tools, one fact at a time, from the inside of the question out.
Never guess a fact. If the tools cannot supply one, the Final Answer is "unknown"."""
TEXT = 'Reply with a "Thought:" line, then one "Action:" line or a "Final Answer:" line. The actions are:'
NATIVE = 'Reply with a "Thought:" line, then a tool call or a "Final Answer:" line.'
ACT_ONLY = 'Reply with one "Action:" line or a "Final Answer:" line. The actions are:'
OWN_TOOLS = "The examples are over, and their tools are gone. Use only these: {}."

THINK = "Write only your next Thought."
ACT = "Now write only the tool call, or the Final Answer."

# What a model is told when something went wrong.
CUT_OFF = "Your reply was cut off by the token limit. Reply again, more briefly."
EMPTY = "Your reply was empty. Reply again."
NOT_A_CALL = "That tool call was malformed, so nothing ran. Make a valid call, or give your answer."
UNSUPPORTED = "No Observation mentions {}. Use a tool to find it or to calculate it."
REPEAT = "You made this call before, so do not make it again. Use its result for your next step, or answer."
FAILED_AGAIN = "That call has failed twice. Use another tool, or other arguments."
STUCK = 'You made this call before, so stop. Write your Final Answer now. If a fact is missing, it is "unknown".'
LOOSE_END = "You have not looked up {} yet. Do that now."
BAD_JSON = "The arguments were not a valid JSON object. Call the tool again."


def join(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
