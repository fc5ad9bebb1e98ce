"""Reads responses and messages into text, and text into a final answer and values.

It knows no task. `__all__` is for any task: `final_answer`, or `single_answer` if it asks for one
text, or `read_route` if it asks for moves. The other names serve the rest of this package.
"""

from typing import TYPE_CHECKING

from maze_test._util.lazy import lazy_exports

if TYPE_CHECKING:
    from maze_test.replies._final import final_answer
    from maze_test.replies._finish import Finish as Finish
    from maze_test.replies._finish import classify_finish as classify_finish
    from maze_test.replies._layouts import LONGEST_BARE_LIST as LONGEST_BARE_LIST
    from maze_test.replies._layouts import Questions as Questions
    from maze_test.replies._lines import LineGroup as LineGroup
    from maze_test.replies._lines import is_blank as is_blank
    from maze_test.replies._lines import labelled_lines as labelled_lines
    from maze_test.replies._markup import strip_markup
    from maze_test.replies._markup import without_latex as without_latex
    from maze_test.replies._messages import Message as Message
    from maze_test.replies._messages import chat_messages as chat_messages
    from maze_test.replies._messages import is_message as is_message
    from maze_test.replies._messages import read_message as read_message
    from maze_test.replies._moves import Route
    from maze_test.replies._numbers import from_digits as from_digits
    from maze_test.replies._prose import corrects as corrects
    from maze_test.replies._prose import is_aside as is_aside
    from maze_test.replies._prose import is_doubted as is_doubted
    from maze_test.replies._prose import labels_in as labels_in
    from maze_test.replies._responses import Choice as Choice
    from maze_test.replies._responses import read_response as read_response
    from maze_test.replies._routes import read_route
    from maze_test.replies._scanner import FinalAnswer
    from maze_test.replies._scanner import Form as Form
    from maze_test.replies._scanner import object_members as object_members
    from maze_test.replies._scanner import offers_choice as offers_choice
    from maze_test.replies._scanner import opens_thought as opens_thought
    from maze_test.replies._scanner import own_words as own_words
    from maze_test.replies._scanner import with_open_thought as with_open_thought
    from maze_test.replies._scratch_work import has_program as has_program
    from maze_test.replies._scratch_work import is_initial_state as is_initial_state
    from maze_test.replies._scratch_work import traces_more_steps as traces_more_steps
    from maze_test.replies._scratch_work import without_programs as without_programs
    from maze_test.replies._single import single_answer
    from maze_test.replies._values import LONGEST_VALUE as LONGEST_VALUE
    from maze_test.replies._values import ValueType as ValueType
    from maze_test.replies._values import agreed_value as agreed_value
    from maze_test.replies._values import choice_type as choice_type
    from maze_test.replies._values import excerpt as excerpt
    from maze_test.replies._values import integer_type as integer_type
    from maze_test.replies._values import lead_pattern as lead_pattern
    from maze_test.replies._vocabulary import any_of as any_of
    from maze_test.replies._vocabulary import meanings as meanings
    from maze_test.replies._vocabulary import pattern as pattern
    from maze_test.replies._vocabulary import words as words

__all__ = ["FinalAnswer", "Route", "final_answer", "read_route", "single_answer", "strip_markup"]

__getattr__, __dir__ = lazy_exports(
    globals(),
    {
        "_final": ("final_answer",),
        "_finish": ("Finish", "classify_finish"),
        "_layouts": ("LONGEST_BARE_LIST", "Questions"),
        "_lines": ("LineGroup", "is_blank", "labelled_lines"),
        "_markup": ("strip_markup", "without_latex"),
        "_messages": ("Message", "chat_messages", "is_message", "read_message"),
        "_moves": ("Route",),
        "_numbers": ("from_digits",),
        "_prose": ("corrects", "is_aside", "is_doubted", "labels_in"),
        "_responses": ("Choice", "read_response"),
        "_routes": ("read_route",),
        "_scanner": (
            "FinalAnswer",
            "Form",
            "object_members",
            "offers_choice",
            "opens_thought",
            "own_words",
            "with_open_thought",
        ),
        "_scratch_work": (
            "has_program",
            "is_initial_state",
            "traces_more_steps",
            "without_programs",
        ),
        "_single": ("single_answer",),
        "_values": (
            "LONGEST_VALUE",
            "ValueType",
            "agreed_value",
            "choice_type",
            "excerpt",
            "integer_type",
            "lead_pattern",
        ),
        "_vocabulary": ("any_of", "meanings", "pattern", "words"),
    },
)
