"""The rules that stand in for a language model. Each method gives words to say, or a tool to use."""

import re
from dataclasses import dataclass, field

DAY = re.compile(r"\b(monday|tuesday|wednesday|thursday|friday)\b", re.IGNORECASE)
BIRTH = re.compile(
    r"\b(january|february|march|april|may|june|july|august|september|october|november|december)"
    r" [\w -]+,? (19|20|nineteen|two thousand)[\w -]*",
    re.IGNORECASE,
)
SPELLING = re.compile(r"\b[A-Z](?:[ ,.-]+[A-Z]\b){2,}")
ANYTHING_ELSE = "Is there anything else?"


@dataclass
class Use:
    tool: str
    args: dict = field(default_factory=dict)


@dataclass
class Receptionist:
    has_caller_id: bool
    days: list = field(default_factory=list)
    date_of_birth: str = ""
    surname: str = ""
    is_identified: bool = False
    has_read_back: bool = False
    has_agreed: bool = False

    def hear(self, text):
        if re.search(r"\b(goodbye|that is all)\b", text, re.IGNORECASE):
            return Use("end_call")
        if re.search(r"\bnurse\b", text, re.IGNORECASE):
            return Use("transfer_to_nurse")
        days = DAY.findall(text)
        self.days += [day.title() for day in days]
        if birth := BIRTH.search(text):
            self.date_of_birth = birth.group()
        if spelling := SPELLING.search(text):
            self.surname = re.sub(r"\W", "", spelling.group()).title()
        self.has_agreed = self.has_read_back and not days and text.lower().startswith("yes")
        return self.go_on()

    def learn(self, tool, has_failed):
        if tool == "end_call":
            return "Goodbye."
        if tool == "transfer_to_nurse":
            return f"Sorry, no nurse is free. {ANYTHING_ELSE}" if has_failed else ""
        if tool == "find_patient":
            self.is_identified = not has_failed
            return f"Sorry, I cannot find your record. {ANYTHING_ELSE}" if has_failed else self.go_on()
        day, self.days, self.has_read_back = self.days[-1], [], False
        if has_failed:
            return f"Sorry, I could not make the appointment. Please ring again later. {ANYTHING_ELSE}"
        return f"You are booked for {day}. {ANYTHING_ELSE}"

    def go_on(self):
        if not self.is_identified:
            return self.identify()
        if not self.days:
            return "Which day would suit you?"
        if not self.has_agreed:
            self.has_read_back = True
            name = f" for {self.surname}" if self.surname else ""
            return f"An appointment{name} on {self.days[-1]}, is that right?"
        return Use("book", {"day": self.days[-1]})

    def identify(self):
        if not self.has_caller_id and not self.surname:
            return "Could you spell your surname?"
        if not self.date_of_birth:
            return "What is your date of birth?"
        return Use("find_patient", {"date_of_birth": self.date_of_birth, "surname": self.surname})
