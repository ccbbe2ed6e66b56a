//! Ground terms, kept once each so that they compare as numbers, and patterns over them.

use std::cmp::Ordering;

use agon_core::Value;
use smallvec::SmallVec;

use crate::rows::Rows;
use crate::vocabulary::{Functor, Vocabulary, read_functor, write_functor};

/// A term's number in one [`Terms`]. It follows the order of discovery, so it is never shown.
pub type Term = u32;
pub type Variable = usize;
pub type Row = SmallVec<u32, 12>;

/// Stands for a variable without a value, and for the end of a list.
pub const NONE: u32 = u32::MAX;

/// The deepest term that rules may build. It bounds every recursion over terms.
pub const MAX_DEPTH: u32 = 500;
/// The longest term. One that doubles in every step is small here, but not when written out.
pub const MAX_NAMES: u32 = 100_000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    Ground(Term),
    /// A variable that has its value by now.
    Variable(Variable),
    /// The occurrence of a variable that gives it its value. Only plans have these.
    Binds(Variable),
    Compound(Functor, Vec<Pattern>),
}

impl Pattern {
    pub fn each_variable(&self, visit: &mut impl FnMut(Variable)) {
        match self {
            Pattern::Ground(_) => {}
            Pattern::Variable(variable) | Pattern::Binds(variable) => visit(*variable),
            Pattern::Compound(_, parts) => parts.iter().for_each(|part| part.each_variable(visit)),
        }
    }

    pub fn is_bound(&self, bound: &[bool]) -> bool {
        let mut all = true;
        self.each_variable(&mut |variable| all &= bound[variable]);
        all
    }

    /// The pattern that gives values to the variables not yet `bound`, which it marks.
    pub fn binding(&self, bound: &mut [bool]) -> Pattern {
        match self {
            Pattern::Variable(variable) if !bound[*variable] => {
                bound[*variable] = true;
                Pattern::Binds(*variable)
            }
            Pattern::Compound(functor, parts) => {
                Pattern::Compound(*functor, parts.iter().map(|part| part.binding(bound)).collect())
            }
            _ => self.clone(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// Each term's functor, then its arguments.
    rows: Rows,
    /// Each term's depth and number of names.
    extents: Vec<(u32, u32)>,
    has_outsize: bool,
    /// Grows with the effort of adding terms, for whoever keeps a budget to collect.
    pub work: u64,
}

impl Terms {
    pub fn size(&self) -> usize {
        self.rows.size()
    }

    pub fn has_outsize(&self) -> bool {
        self.has_outsize
    }

    pub fn functor(&self, term: Term) -> Functor {
        self.rows.get(term)[0]
    }

    pub fn arguments(&self, term: Term) -> &[Term] {
        &self.rows.get(term)[1..]
    }

    pub fn add(&mut self, functor: Functor, arguments: &[Term]) -> Term {
        let row: Row = [functor].into_iter().chain(arguments.iter().copied()).collect();
        let (term, is_new) = self.rows.intern(&row);
        self.work += if is_new { 10 } else { 2 };
        if is_new {
            let parts = arguments.iter().map(|term| self.extents[*term as usize]);
            let (depth, names) = parts.fold((0, 1_u32), |all, part| {
                (all.0.max(part.0 + 1), all.1.saturating_add(part.1))
            });
            self.extents.push((depth, names));
            self.has_outsize |= depth > MAX_DEPTH || names > MAX_NAMES;
        }
        term
    }

    /// The term that `pattern` stands for.
    #[inline]
    pub fn build(&mut self, pattern: &Pattern, values: &[Term]) -> Term {
        match pattern {
            Pattern::Ground(term) => *term,
            Pattern::Variable(variable) | Pattern::Binds(variable) => values[*variable],
            Pattern::Compound(functor, parts) => self.build_compound(*functor, parts, values),
        }
    }

    fn build_compound(&mut self, functor: Functor, parts: &[Pattern], values: &[Term]) -> Term {
        let arguments = self.build_all(parts, values);
        self.add(functor, &arguments)
    }

    pub fn build_all(&mut self, patterns: &[Pattern], values: &[Term]) -> Row {
        patterns.iter().map(|pattern| self.build(pattern, values)).collect()
    }

    /// Whether `terms` fit `patterns`, whose [`Pattern::Binds`] it carries out.
    #[inline]
    pub fn matches(&self, patterns: &[Pattern], terms: &[Term], values: &mut [Term]) -> bool {
        patterns.iter().zip(terms).all(|(pattern, term)| match pattern {
            Pattern::Ground(wanted) => wanted == term,
            Pattern::Variable(variable) => values[*variable] == *term,
            Pattern::Binds(variable) => {
                values[*variable] = *term;
                true
            }
            Pattern::Compound(functor, parts) => self.matches_parts(*functor, parts, *term, values),
        })
    }

    #[inline(never)]
    fn matches_parts(&self, name: Functor, parts: &[Pattern], term: Term, to: &mut [Term]) -> bool {
        let row = self.rows.get(term);
        row[0] == name && self.matches(parts, &row[1..], to)
    }

    /// False if no values of their variables can make the patterns equal.
    pub fn may_unify(&self, a: &Pattern, b: &Pattern) -> bool {
        match (a, b) {
            (Pattern::Ground(a), Pattern::Ground(b)) => a == b,
            (Pattern::Compound(f, a), Pattern::Compound(g, b)) => {
                f == g && a.iter().zip(b).all(|(a, b)| self.may_unify(a, b))
            }
            (Pattern::Compound(functor, parts), Pattern::Ground(term))
            | (Pattern::Ground(term), Pattern::Compound(functor, parts)) => {
                let mut pairs = parts.iter().zip(self.arguments(*term));
                *functor == self.functor(*term)
                    && pairs.all(|(part, term)| self.may_unify(part, &Pattern::Ground(*term)))
            }
            _ => true,
        }
    }

    /// The order of the terms' values.
    pub fn compare(&self, a: Term, b: Term, vocabulary: &Vocabulary) -> Ordering {
        if a == b {
            return Ordering::Equal;
        }
        let (a, b) = (self.rows.get(a), self.rows.get(b));
        let names = vocabulary.rank(a[0]).cmp(&vocabulary.rank(b[0]));
        names.then_with(|| self.compare_all(&a[1..], &b[1..], vocabulary))
    }

    pub fn compare_all(&self, a: &[Term], b: &[Term], vocabulary: &Vocabulary) -> Ordering {
        match a.iter().zip(b).find(|(a, b)| a != b) {
            Some((a, b)) => self.compare(*a, *b, vocabulary),
            None => a.len().cmp(&b.len()),
        }
    }

    pub fn sort(&self, terms: &mut [Term], vocabulary: &Vocabulary) {
        terms.sort_by(|a, b| self.compare(*a, *b, vocabulary));
    }

    pub fn encode(&self, term: Term, code: &mut Vec<u8>) {
        write_functor(self.functor(term), code);
        self.arguments(term).iter().for_each(|argument| self.encode(*argument, code));
    }

    /// Takes one term from the front of `code`.
    pub fn decode(&mut self, code: &mut &[u8], vocabulary: &Vocabulary) -> Term {
        let functor = read_functor(code);
        let arity = vocabulary.arity(functor);
        let arguments: Row = (0..arity).map(|_| self.decode(code, vocabulary)).collect();
        self.add(functor, &arguments)
    }

    pub fn code(&self, term: Term) -> Vec<u8> {
        let mut code = Vec::new();
        self.encode(term, &mut code);
        code
    }

    pub fn value(&self, term: Term, vocabulary: &Vocabulary) -> Value {
        vocabulary.decode(&mut &self.code(term)[..])
    }

    /// The term of `value`, if the sheet has all of its names.
    pub fn add_value(&mut self, value: &Value, vocabulary: &Vocabulary) -> Option<Term> {
        let mut code = Vec::new();
        vocabulary.encode(value, &mut code)?;
        Some(self.decode(&mut &code[..], vocabulary))
    }
}
