"""From an entry to what a rubric may go by. A claim that nobody has checked settles nothing."""

from ttt_lab.course.entries import Entry
from ttt_lab.course.facts import Facts
from ttt_lab.grading.marks import Mark
from ttt_lab.grading.soundness import verdict
from ttt_lab.marking import findings
from ttt_lab.marking.findings import Finding, Work, unsettled
from ttt_lab.marking.origins import ROLES
from ttt_lab.support.wording import count, first_few

# What each check rests on, of the two things that verifying retrains.
RESTS_ON = {
    "score": "agent",
    "sound": "agent",
    "simulator": "agent",
    "learner": "agent",
    "network": "network",
    "network_score": "network",
}


def work_of(entry: Entry) -> Work:
    if not (mark := entry.mark):
        return Work(otherwise="The submission could not be graded.")
    found, facts = _on_agent(mark), entry.facts
    if facts:
        found |= {role: _on_class(role, facts) for role in ROLES}
        found["network_score"] = _on_network_score(facts)
        found["ten_games"] = _on_games(facts)
        found["discussions"] = _on_questions(facts)
    if entry.rerun:
        for check, what in RESTS_ON.items():
            if found[check].high and what not in entry.rerun.confirmed:
                doubt = f"But verifying did not confirm the {what} that was handed in."
                found[check] = unsettled(f"{found[check].text} {doubt}")
    otherwise = "" if facts else "The submission is an agent alone, and no hand-in."
    scores = mark.game.floor.expected_score, mark.game.ceiling.expected_score
    return Work(found, otherwise, *scores, facts.parts if facts else None)


def _on_agent(mark: Mark) -> dict[str, Finding]:
    score = findings.on_score("agent", *mark.ranges.expected_score)
    sound = unsettled("The agent's file leaves its verdict open.")
    if mark.ranges.sound is not None:
        sound = findings.on_soundness(mark.ranges.sound, verdict(mark.game, mark.ranges.sound))
    if mark.seats != "XO":
        alone = f"It plays only as {mark.seats}, and the rubric is for both seats."
        score = unsettled(f"{score.text} {alone}")
        sound = unsettled(f"{sound.text} {alone}") if sound.high else sound
    return {"score": score, "sound": sound}


def _on_class(role: str, facts: Facts) -> Finding:
    named = facts.classes.get(role)
    if role == "network" and not facts.has_network:
        return findings.on_class(role, None)
    if named is None:
        return unsettled(f"We could not read which {role} it has.")
    if not named.name:
        if role == "learner" and _has_edited_our_learner(facts):
            return unsettled("The learner is the built-in one, but its code has been changed.")
        return findings.on_class(role, None)
    if named.verified:
        return findings.on_class(role, False)
    if named.origin:
        return findings.on_borrowed(role, named.origin)
    if named.verified is None:
        claim = "does not pass" if named.claimed else "passes"
        told = "" if named.claimed is None else f" By its own record it {claim}."
        return unsettled(f"The {role}'s check has not been verified.{told}")
    return findings.on_class(role, True)


def _has_edited_our_learner(facts: Facts) -> bool:
    changed = facts.changed or []
    return any("ttt_core/learning/" in name and name.endswith(".py") for name in changed)


def _on_network_score(facts: Facts) -> Finding:
    named = facts.classes.get("network")
    if facts.has_network and named is None:
        return unsettled("Its network could not be scored.")
    return findings.on_network_score(facts.network_score, named.origin if named else "")


def _on_games(facts: Facts) -> Finding:
    if facts.games is None:
        return unsettled("The log of the games could not be read.")
    finding = findings.on_games(facts.games)
    if facts.bad_rows and facts.games < 10:
        text = f"{finding.text} {count(facts.bad_rows, 'row')} of the log could not be read."
        return Finding(facts.games, min(10, facts.games + facts.bad_rows), text)
    return finding


def _on_questions(facts: Facts) -> Finding:
    if facts.unanswered is None:
        return unsettled("We found no questions in its notebooks, or could not read those.")
    if facts.lost_questions and not facts.unanswered:
        lost = first_few([f'"{title}"' for title in facts.lost_questions])
        return unsettled(f"Its notebooks lack some of what was asked: {lost}.")
    return findings.on_questions(facts.unanswered)
