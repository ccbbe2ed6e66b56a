//! What a state's box says, in a few short lines.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Fact, Value, printable};

/// A box lists no more facts than this.
const MAX_LINES: usize = 10;
/// States of up to so many facts are shown whole.
const FEW_FACTS: usize = 8;
/// Longer lines are cut, in characters.
const MAX_WIDTH: usize = 44;

/// A label for each state: all its facts if they fit, else how it differs from the first state,
/// with a note that says so.
pub(super) fn labels(states: &[Vec<Fact>]) -> (Vec<Vec<String>>, Option<&'static str>) {
    let text = |fact: &Fact| fact.to_string();
    let is_narrow = |fact| text(fact).chars().count() <= MAX_WIDTH;
    let fits = states.iter().all(|facts| facts.len() <= FEW_FACTS && facts.iter().all(is_narrow));
    let label = |(index, facts): (usize, &Vec<Fact>)| {
        let lines = match fits || index == 0 {
            true => facts.iter().map(text).collect(),
            false => differences(&states[0], facts),
        };
        let lines: Vec<String> = lines.iter().map(|line| printable(line).into()).collect();
        shorten(lines.iter(), MAX_LINES)
    };
    let note = "Later boxes say how they differ from the first.";
    (states.iter().enumerate().map(label).collect(), (!fits).then_some(note))
}

/// The facts that are new, of a set only its changes. Without any, the facts that are gone.
fn differences(first: &[Fact], facts: &[Fact]) -> Vec<String> {
    let before: FxHashMap<_, _> =
        first.iter().map(|fact| ((&fact.name, &fact.arguments), &fact.value)).collect();
    let mut lines = Vec::new();
    for fact in facts {
        match (before.get(&(&fact.name, &fact.arguments)), &fact.value) {
            (Some(old), new) if *old == new => {}
            (Some(Some(Value::Set(old))), Some(Value::Set(new))) => {
                for (sign, these, those) in [('+', new, old), ('-', old, new)] {
                    let only = these.iter().filter(|value| those.binary_search(value).is_err());
                    let only: Vec<_> = only.cloned().collect();
                    if !only.is_empty() {
                        let line = Fact { value: Some(Value::Set(only)), ..fact.clone() };
                        lines.push(line.to_string().replacen(" = {", &format!(" {sign} {{"), 1));
                    }
                }
            }
            _ => lines.push(fact.to_string()),
        }
    }
    if lines.is_empty() {
        let kept: FxHashSet<_> = facts.iter().collect();
        let gone = first.iter().filter(|fact| !kept.contains(fact));
        lines.extend(gone.map(|fact| format!("not {fact}")));
    }
    lines
}

/// At most `most` lines, none of them too wide.
pub(super) fn shorten<'a>(lines: impl Iterator<Item = &'a String>, most: usize) -> Vec<String> {
    let cut = |line: &String| match line.char_indices().nth(MAX_WIDTH) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.clone(),
    };
    let mut lines: Vec<String> = lines.map(cut).collect();
    if lines.len() > most {
        let more = lines.len() - (most - 1);
        lines.truncate(most - 1);
        lines.push(format!("… {more} more"));
    }
    lines
}
