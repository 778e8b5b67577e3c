"""From an entry to what a rubric may go by. A claim that nobody has checked settles nothing."""

from ttt_lab.course.entries import Entry
from ttt_lab.course.facts import Facts
from ttt_lab.marking import findings
from ttt_lab.marking.findings import Finding, Work, unsettled
from ttt_lab.marking.origins import ROLES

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
    ranges, facts = mark.ranges, entry.facts
    found = findings.on_agent(mark.game, *ranges.expected_score, ranges.sound, mark.seats)
    if facts:
        found |= {role: _on_class(role, facts, was_run=bool(entry.rerun)) for role in ROLES}
        found["network_score"] = _on_network_score(facts)
        found["ten_games"] = _on_games(facts)
        found["discussions"] = _on_questions(facts)
    if entry.rerun:
        for check, what in RESTS_ON.items():
            if found[check].high and what not in entry.rerun.confirmed:
                doubt = f"But verifying did not confirm the {what} that was handed in."
                found[check] = unsettled(f"{found[check].text} {doubt}")
    otherwise = "" if facts else "The submission is an agent alone, and no hand-in."
    return Work.at(mark.game, found, facts.parts if facts else None, otherwise)


def _on_class(role: str, facts: Facts, *, was_run: bool) -> Finding:
    named = facts.classes.get(role)
    if role == "network" and not facts.has_network:
        return findings.on_missing_class(role)
    if named is None:
        return unsettled(f"We could not read which {role} it has.")
    if not named.name:
        if role == "learner" and _has_edited_our_learner(facts):
            return unsettled("The learner is the built-in one, but its code has been changed.")
        return findings.on_missing_class(role)
    if named.verified is not None:
        return findings.on_class(role, not named.verified, named.origin)
    if named.origin:
        return findings.on_borrowed(role, named.origin)
    text = f"The {role}'s check has not been verified."
    if was_run:
        text = f"Verifying stopped before the {role}'s check had a result."
    if named.claimed is not None:
        text += f" By its own record it {'does not pass' if named.claimed else 'passes'}."
    return Finding(None, None, text, awaits_verifying=not was_run)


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
    return findings.on_games(facts.games, facts.bad_rows)


def _on_questions(facts: Facts) -> Finding:
    if facts.unanswered is None:
        return unsettled("We found no questions in its notebooks, or could not read those.")
    return findings.on_questions(facts.unanswered, facts.lost_questions)
