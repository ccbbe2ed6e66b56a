//! What is valid GDL but probably not what its author meant.

use agon_core::{Diagnostic, Value};
use rustc_hash::FxHashSet;

use super::{
    Atom, Clause, DOES, GOAL, INIT, KEYWORDS, LEGAL, NEXT, RelationId, RelationKey, Rules, TERMINAL,
};
use crate::terms::Pattern;
use crate::vocabulary::Functor;

const MAX_WARNINGS: usize = 50;

impl Rules {
    /// The warnings in the order of the text, each message once.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let facts = self.functors(&[INIT, NEXT], 0);
        let moves = self.functors(&[LEGAL], 1);
        let conditions = || self.clauses.iter().flat_map(Clause::atoms);
        let read: FxHashSet<RelationId> = conditions().map(|atom| atom.relation).collect();
        let (mut undefined, mut unread) = (FxHashSet::default(), FxHashSet::default());
        let heads = || self.clauses.iter().map(|clause| &clause.head);

        let missing = [LEGAL, GOAL, TERMINAL].into_iter();
        let missing = missing.filter(|keyword| self.definition(*keyword).next().is_none());
        let missing = missing.map(|keyword| {
            Diagnostic::warning(format!("no rule defines `{}`", self.relation_name(keyword)))
        });
        let move_of =
            |atom: &Atom| (atom.relation == DOES).then(|| self.functor(&atom.arguments[1]));
        let never_true = conditions()
            .filter(|atom| undefined.insert((atom.relation, move_of(atom))))
            .filter_map(|atom| self.never_true(atom, facts.as_ref(), moves.as_ref()));
        let unused = heads()
            .filter(|head| !read.contains(&head.relation) && unread.insert(head.relation))
            .filter_map(|head| self.unused(head));
        let odd = heads().chain(conditions()).filter_map(|atom| self.odd_argument(atom));

        let mut said = FxHashSet::default();
        let all = missing.chain(never_true).chain(odd).chain(unused);
        let all = all.filter(|warning| said.insert(warning.message.clone()));
        let mut warnings: Vec<Diagnostic> = all.take(MAX_WARNINGS).collect();
        warnings.sort_by_key(|warning| warning.labels.first().map(|(span, _)| *span));
        warnings
    }

    pub fn functor(&self, pattern: &Pattern) -> Option<Functor> {
        match pattern {
            Pattern::Ground(term) => Some(self.terms.functor(*term)),
            Pattern::Compound(functor, _) => Some(*functor),
            _ => None,
        }
    }

    /// The functors that heads have at one argument. `None` if a variable allows any.
    fn functors(&self, keywords: &[RelationId], argument: usize) -> Option<FxHashSet<Functor>> {
        let clauses = keywords.iter().flat_map(|keyword| self.definition(*keyword));
        clauses.map(|id| self.functor(&self.clauses[id].head.arguments[argument])).collect()
    }

    fn never_true(
        &self,
        atom: &Atom,
        facts: Option<&FxHashSet<Functor>>,
        moves: Option<&FxHashSet<Functor>>,
    ) -> Option<Diagnostic> {
        let signature =
            |f: &Functor| (&**self.vocabulary.functor_name(*f), self.vocabulary.arity(*f));
        let (wanted, known, problem): (_, Vec<_>, _) = match self.key(atom.relation) {
            RelationKey::Fact(fact) if !facts?.contains(&fact) => {
                let known = facts?.iter().map(signature).collect();
                (signature(&fact), known, "no `init` or `next` makes the fact")
            }
            RelationKey::Does => {
                let made = self.functor(&atom.arguments[1])?;
                let moves = moves.filter(|moves| !moves.contains(&made))?;
                (
                    signature(&made),
                    moves.iter().map(signature).collect(),
                    "no `legal` allows the move",
                )
            }
            RelationKey::Named(name, arity) if self.definition(atom.relation).next().is_none() => {
                let defined = self.clauses.iter().map(|clause| &clause.head);
                let known = defined.map(|h| (self.relation_name(h.relation), h.arguments.len()));
                ((&**self.vocabulary.spelling(name), arity), known.collect(), "nothing defines")
            }
            _ => return None,
        };
        let (name, arity) = wanted;
        let warning = Diagnostic::warning(format!("{problem} `{name}`, so this never holds"));
        let warning = warning.at(atom.span);
        let is_alike =
            |other: &str| other.trim_matches(['(', ')']) == name.trim_matches(['(', ')']);
        Some(match known.iter().filter(|(other, _)| is_alike(other)).min() {
            Some((other, 0)) if arity == 0 => {
                warning.hint(format!("`{other}` and `{name}` are different names"))
            }
            Some((_, other)) => warning
                .hint(format!("the number of its arguments is {other} elsewhere, {arity} here")),
            None => warning.suggest(name, known.iter().map(|(name, _)| *name)),
        })
    }

    fn unused(&self, head: &Atom) -> Option<Diagnostic> {
        let name = self.relation_name(head.relation);
        let is_for_players = ["base", "input"].iter().any(|word| word.eq_ignore_ascii_case(name));
        (head.relation >= KEYWORDS.len() && !is_for_players).then(|| {
            let warning = Diagnostic::warning(format!("no rule uses `{name}`")).at(head.span);
            warning.suggest(name, KEYWORDS.map(|(keyword, _)| keyword))
        })
    }

    fn odd_argument(&self, atom: &Atom) -> Option<Diagnostic> {
        let value = |term| self.terms.value(term, &self.vocabulary);
        let message = match (atom.relation, &atom.arguments[..]) {
            (LEGAL | GOAL | DOES, [Pattern::Ground(role), _]) if !self.roles.contains(role) => {
                format!("`{}` is not a role", value(*role))
            }
            (GOAL, [_, Pattern::Ground(goal)]) if !matches!(value(*goal), Value::Int(0..=100)) => {
                format!("the goal `{}` is not a number from 0 to 100", value(*goal))
            }
            _ => return None,
        };
        Some(Diagnostic::warning(message).at(atom.span))
    }
}
