"""What every agent may say to its model. The rest of a prompt is in `aids.py`.

Changing a word here means recording the lessons again.
"""

DIRECT = (
    "Answer at once, with no working. "
    'Reply with only JSON, such as {"answer": 12} or {"answer": "Rome"}.'
)
COT = (
    "Think step by step, briefly. "
    "Then end with one line: Final Answer: the number or name"
)
THINK = "Write only your next Thought."
ACT = "Now write only the tool call, or the Final Answer."
LABEL_ANSWER = 'When you reply to the user, begin with "Final Answer:".'
FILLER = "One moment."  # stands for the model where a server needs a turn from it

# What a model is told when its reply cannot be used.
CUT_OFF = "Your reply was cut off by the token limit. Reply again, more briefly."
EMPTY = "Your reply was empty. Reply again."
NOT_A_CALL = (
    "That tool call was malformed, so nothing ran. "
    'Make a valid call, or write "Final Answer:" and your answer.'
)
NO_THOUGHT = "Write a Thought in words first."
NO_STEP = "Call one of your tools now, or write: Final Answer: ..."
NO_ANSWER = "End with a line that starts with: Final Answer:"
NOT_JSON = "That is not valid JSON. Give the result alone, not a calculation."

# What it is told in place of a tool's result, or beside one.
BAD_JSON = "The arguments were not a valid JSON object. Call the tool again."
UNKNOWN = (
    "Its outcome is unknown: it may have taken effect, or may yet. "
    "Do not try it again. Tell the user."
)
DECLINED = "The user declined this call, so it was not run."
EDITED = "The user changed the arguments to {}. The result:"

# What only the aids say.
NEW_JOB = "That job is over, and its tools are gone. A new job begins."
FINISH = "finish[reply]: Reply to the user."
UNSUPPORTED = "No Observation mentions {}. Use a tool to find it or to calculate it."
LOOSE_END = "You have not looked up {} yet. Do that now."
REPEAT = (
    "You made this call before, so do not make it again. "
    "Use its result for your next step, or answer."
)
FAILED_AGAIN = "That call has failed twice. Use another tool, or other arguments."
STUCK = (
    "You made this call before, so stop. Write your Final Answer now. "
    'If a fact is missing, it is "unknown".'
)

# How the aids begin a Thought, when they have a step taken again.
BE_BRIEF = "Thought: I must be brief."
ONE_CALL = "Thought: I must make one call at a time, with plain values. First"
MY_TOOLS = "Thought: My only tools are {}, or I can reply to the user."
NO_SUCH_ARGUMENT = "Thought: {} does not take {}, so"
NOT_GIVEN = (
    'Thought: {} needs "{}", which I do not have and must not guess. '
    "I can look it up with"
)
CALLED_ALREADY = (
    "Thought: I have called {} with that already, and must not repeat it. So now"
)
TIME_TO_ANSWER = (
    "Thought: More calls will not help, so I reply to the user now with what I know."
)
BEGIN_WITH = 'Begin your reply with "{}"'  # for a server that takes no prefill
