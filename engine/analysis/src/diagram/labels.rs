//! What a state's box says, in a few short lines.

use agon_core::{Fact, Value, printable};
use rustc_hash::{FxHashMap, FxHashSet};

/// A box lists no more facts than this.
const MAX_LINES: usize = 10;
/// States of up to so many facts are shown whole, even if their differences are much shorter.
const FEW_FACTS: usize = 8;
/// Longer lines are cut, in characters.
const MAX_WIDTH: usize = 44;
/// A longer fact is cut, however it is broken into lines.
const MAX_LENGTH: usize = 100;

/// A label for each state: all its facts if they fit, else how it differs from the first state.
/// The notes say what the labels leave out.
pub(super) fn labels(states: &[Vec<Fact>]) -> (Vec<Vec<String>>, Vec<String>) {
    let mut counts = FxHashMap::<&Fact, usize>::default();
    states.iter().flatten().for_each(|fact| *counts.entry(fact).or_default() += 1);
    let is_constant = |fact: &&Fact| states.len() > 1 && counts[fact] == states.len();
    let varying = |facts: &[Fact]| -> Vec<String> {
        facts.iter().filter(|fact| !is_constant(fact)).map(Fact::to_string).collect()
    };
    let whole: Vec<_> = states.iter().map(|facts| varying(facts)).collect();
    let changes = states.iter().skip(1).map(|facts| differences(&states[0], facts));
    let brief: Vec<_> = whole.iter().take(1).cloned().chain(changes).collect();
    let [whole_lines, brief_lines] = [&whole, &brief].map(|labels| labels.iter().flatten().count());
    let most = if 3 * brief_lines > 2 * whole_lines { MAX_LINES } else { FEW_FACTS };
    let fits = whole.iter().all(|facts| {
        facts.len() <= most && facts.iter().all(|fact| fact.chars().count() <= MAX_LENGTH)
    });
    let label = |lines: &Vec<String>| {
        at_most(lines.iter().map(|line| cut(&printable(line), MAX_LENGTH)).collect(), MAX_LINES)
    };
    let constant = states.iter().take(1).flatten().filter(is_constant);
    let constant: Vec<_> = constant.map(|fact| printable(&fact.to_string()).into_owned()).collect();
    let mut notes = Vec::new();
    if !constant.is_empty() {
        notes.push(format!("In every box: {}.", shorten(constant.iter(), 3).join(", ")));
    }
    notes.extend((!fits).then(|| "Later boxes say how they differ from the first.".to_owned()));
    (if fits { whole } else { brief }.iter().map(label).collect(), notes)
}

/// How a box's facts are set in lines.
#[derive(Clone, Copy)]
pub(super) enum LineBreaks {
    /// Each on a line of its own, and broken where it is wider than this.
    Broken(usize),
    /// So many on each line.
    Joined(usize),
}

impl LineBreaks {
    /// The plainest comes first.
    pub const ALL: [LineBreaks; 5] = [
        LineBreaks::Broken(MAX_WIDTH),
        LineBreaks::Broken(28),
        LineBreaks::Broken(19),
        LineBreaks::Joined(2),
        LineBreaks::Joined(3),
    ];

    pub fn lines(self, facts: &[String]) -> Vec<String> {
        match self {
            LineBreaks::Broken(width) => {
                facts.iter().flat_map(|fact| broken(fact, width)).collect()
            }
            LineBreaks::Joined(count) => {
                // SVG collapses ordinary spaces.
                facts.chunks(count).map(|facts| facts.join("\u{a0} ")).collect()
            }
        }
    }
}

/// A fact in lines, broken between the members of a set.
fn broken(fact: &str, width: usize) -> Vec<String> {
    let (mut depth, mut previous) = (0, ' ');
    let pieces = fact.split(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        (std::mem::replace(&mut previous, c), c, depth) == (',', ' ', 0)
    });
    let mut lines: Vec<String> = Vec::new();
    for piece in pieces {
        match lines.last_mut() {
            Some(line) if line.chars().count() + piece.chars().count() < width => {
                *line += &format!(" {piece}");
            }
            Some(_) => lines.push(format!("\u{a0} {piece}")),
            None => lines.push(piece.to_owned()),
        }
    }
    lines.iter().map(|line| cut(line, MAX_WIDTH)).collect()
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
    at_most(lines.map(|line| cut(line, MAX_WIDTH)).collect(), most)
}

fn cut(line: &str, width: usize) -> String {
    match line.char_indices().nth(width) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line.to_owned(),
    }
}

fn at_most(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most {
        let more = lines.len() - (most - 1);
        lines.truncate(most - 1);
        lines.push(format!("… {more} more"));
    }
    lines
}
