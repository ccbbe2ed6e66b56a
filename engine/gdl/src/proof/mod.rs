//! Explains why a sentence holds in a state, or why it does not.

mod derive;
mod question;

use std::fmt;
use std::sync::Arc;

use agon_core::SourceFile;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::prover::Prover;
use crate::rules::{ClauseId, RelationId, Rules};
use crate::terms::Row;

/// A sentence, why it holds or fails, and what that rests on. `Display` gives an indented tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Proof {
    pub sentence: String,
    pub reason: Reason,
    pub premises: Vec<Proof>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The rule on this line, with the premises as its conditions.
    Rule(usize),
    /// The sheet states it on this line.
    Fact(usize),
    InState,
    Played,
    /// A negation or a comparison.
    Checked,
    /// It holds, and its proof is shown earlier or left out.
    Omitted,
    /// It does not hold. Each premise is where one of its rules stops.
    Fails,
    /// This condition stops the rule on this line.
    Stops(usize),
}

impl Proof {
    fn leaf(sentence: String, reason: Reason) -> Proof {
        Proof { sentence, reason, premises: Vec::new() }
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        write!(f, "{:indent$}{}", "", self.sentence, indent = 2 * depth)?;
        match self.reason {
            Reason::Rule(line) => write!(f, "  by the rule on line {line}"),
            Reason::Fact(line) => write!(f, "  stated on line {line}"),
            Reason::InState => f.write_str("  in the state"),
            Reason::Played => f.write_str("  the move made"),
            Reason::Checked => Ok(()),
            Reason::Omitted => f.write_str("  …"),
            Reason::Fails => f.write_str("  does not hold"),
            Reason::Stops(line) => write!(f, "  fails in the rule on line {line}"),
        }?;
        self.premises.iter().try_for_each(|premise| {
            f.write_str("\n")?;
            premise.write(f, depth + 1)
        })
    }
}

impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

type Sentence = (RelationId, Row);

pub struct Explainer<'a> {
    rules: Arc<Rules>,
    files: &'a [SourceFile],
    prover: Prover,
    /// The clause and values that prove each sentence, without going round in a circle.
    chosen: FxHashMap<Sentence, (ClauseId, Row)>,
    tried: FxHashSet<Sentence>,
}

impl<'a> Explainer<'a> {
    pub fn new(rules: Rules, files: &'a [SourceFile]) -> Explainer<'a> {
        let rules = Arc::new(rules);
        let prover = Prover::new(rules.clone());
        Explainer {
            rules,
            files,
            prover,
            chosen: FxHashMap::default(),
            tried: FxHashSet::default(),
        }
    }
}
