//! Turns KIF trees into clauses, and refuses keywords that are out of place.

use std::sync::Arc;

use agon_core::{Diagnostic, RuleError, Span};
use indexmap::IndexMap;

use super::{Atom, Clause, KEYWORDS, Literal, RelationKey, Rules, Scope, TRUE};
use crate::kif::{Expr, Form};
use crate::terms::Pattern;

/// The most errors that are reported at once.
pub const MAX_ERRORS: usize = 20;
/// A rule whose `or`s have more combinations is cut into a chain of rules.
const FEW_COMBINATIONS: usize = 16;
/// The most that multiplying out may add to a sheet, by [`size`].
const MAX_COPIES: usize = 1 << 22;
const MAX_CONDITIONS: usize = 10_000;
const MAX_VARIABLES: usize = 1000;

/// Alternative lists of conditions.
type Alternatives = Vec<Vec<Literal>>;

#[derive(Default)]
struct Lowering {
    rules: Rules,
    /// The current rule's variables, by their lower-case names.
    variables: IndexMap<String, (String, Span)>,
    copies: usize,
}

pub fn lower(sentences: &[Expr]) -> Result<Rules, Vec<Diagnostic>> {
    let mut lowering = Lowering::default();
    for (name, arity) in KEYWORDS {
        let name = lowering.rules.vocabulary.add_name(name);
        lowering.relation(RelationKey::Named(name, arity));
    }
    lowering.relation(RelationKey::Does);
    lowering.relation(RelationKey::AnyFact);
    let failures = sentences.iter().filter_map(|sentence| lowering.sentence(sentence).err());
    let errors: Vec<Diagnostic> = failures.map(|error| *error).take(MAX_ERRORS).collect();
    if errors.is_empty() { Ok(lowering.rules) } else { Err(errors) }
}

fn refuse<T>(span: Span, message: String, hint: &str) -> Result<T, RuleError> {
    Err(Diagnostic::error(message).at(span).hint(hint).into())
}

fn expect_arity(expr: &Expr, arity: usize) -> Result<(), RuleError> {
    let (name, arguments) = expr.split()?;
    if arguments.len() == arity {
        return Ok(());
    }
    let wanted = ["no arguments", "one argument", "two arguments"][arity];
    let message = format!("`{name}` takes {wanted}, but has {} here", arguments.len());
    refuse(
        expr.span,
        message,
        "check the parentheses; a fact or move with parts needs its own pair",
    )
}

fn parts(patterns: &[Pattern]) -> usize {
    let inner = |pattern: &Pattern| match pattern {
        Pattern::Compound(_, inner) => parts(inner),
        _ => 0,
    };
    patterns.len() + patterns.iter().map(inner).sum::<usize>()
}

/// About the memory that conditions take, in patterns.
fn size(conditions: &[Literal]) -> usize {
    conditions.iter().map(|condition| 4 + parts(condition.patterns())).sum()
}

impl Lowering {
    fn relation(&mut self, key: RelationKey) -> usize {
        let entry = self.rules.relations.entry(key);
        let id = entry.index();
        entry.or_default().scope = match key {
            RelationKey::Fact(_) | RelationKey::AnyFact => Scope::State,
            RelationKey::Does => Scope::Step,
            _ => Scope::Game,
        };
        id
    }

    fn sentence(&mut self, sentence: &Expr) -> Result<(), RuleError> {
        self.variables.clear();
        let span = sentence.span;
        let (head, conditions) = match sentence.split()? {
            ("<=", [head, conditions @ ..]) => (head, conditions),
            _ => (sentence, &[][..]),
        };
        let head = self.head(head)?;
        let body = conditions.iter().map(|condition| self.condition(condition, true));
        let mut body: Vec<Alternatives> = body.collect::<Result<_, _>>()?;
        if self.variables.len() > MAX_VARIABLES {
            let message = format!("this rule has more than {MAX_VARIABLES} variables");
            return refuse(span, message, "split it into smaller rules");
        }
        let combinations = body.iter().fold(1_usize, |n, choice| n.saturating_mul(choice.len()));
        if combinations > FEW_COMBINATIONS {
            body = self.chain(body, span)?;
        }
        self.add(head, body, span)
    }

    /// Moves each `or` that only tests into a rule of its own, which continues the one before.
    fn chain(
        &mut self,
        body: Vec<Alternatives>,
        span: Span,
    ) -> Result<Vec<Alternatives>, RuleError> {
        let mut bound = vec![false; self.variables.len()];
        let certain = body.iter().filter(|choice| choice.len() == 1).flatten().flatten();
        for literal in certain.filter(|literal| matches!(literal, Literal::Holds(_))) {
            literal.each_variable(|variable| bound[variable] = true);
        }
        let (early, mut late): (Vec<Alternatives>, _) = body
            .into_iter()
            .partition(|choice| choice.iter().flatten().all(|literal| literal.is_bound(&bound)));
        let (mut so_far, tests): (Vec<Alternatives>, _) =
            early.into_iter().partition(|c| c.len() == 1);
        let arguments: Vec<Pattern> =
            (0..bound.len()).filter(|variable| bound[*variable]).map(Pattern::Variable).collect();
        for test in tests {
            let relation = self.relation(RelationKey::Link(self.rules.relations.len()));
            let link = Atom { relation, arguments: arguments.clone(), span };
            self.copy(arguments.len(), span)?;
            so_far.push(test);
            self.add(link.clone(), so_far, span)?;
            so_far = vec![vec![vec![Literal::Holds(link)]]];
        }
        so_far.append(&mut late);
        Ok(so_far)
    }

    fn add(&mut self, head: Atom, body: Vec<Alternatives>, span: Span) -> Result<(), RuleError> {
        let variables: Arc<[_]> = self.variables.values().cloned().collect();
        let bodies = self.multiply(body, span)?;
        self.copy(bodies.len().saturating_sub(1) * parts(&head.arguments), span)?;
        for body in bodies {
            let relation = &mut self.rules.relations[head.relation];
            let list = if body.is_empty() { &mut relation.facts } else { &mut relation.rules };
            list.push(self.rules.clauses.len());
            let (head, variables) = (head.clone(), variables.clone());
            self.rules.clauses.push(Clause { head, body, variables, span });
        }
        Ok(())
    }

    /// Every way to take one alternative from each choice.
    fn multiply(
        &mut self,
        choices: Vec<Alternatives>,
        span: Span,
    ) -> Result<Alternatives, RuleError> {
        let mut product = vec![Vec::new()];
        for choice in choices {
            if let [only] = &choice[..] {
                self.copy(product.len().saturating_sub(1) * size(only), span)?;
                product.iter_mut().for_each(|body| body.extend_from_slice(only));
                continue;
            }
            for before in std::mem::take(&mut product) {
                for alternative in &choice {
                    self.copy(1 + size(&before) + size(alternative), span)?;
                    product.push([&before[..], alternative].concat());
                }
            }
        }
        if product.iter().any(|body| body.len() > MAX_CONDITIONS) {
            let message = format!("this rule has more than {MAX_CONDITIONS} conditions");
            return refuse(span, message, "split it into smaller rules");
        }
        Ok(product)
    }

    fn copy(&mut self, count: usize, span: Span) -> Result<(), RuleError> {
        self.copies += count;
        if self.copies <= MAX_COPIES {
            return Ok(());
        }
        self.copies = 0;
        let message = "the `or`s of this rule have too many combinations".into();
        refuse(span, message, "define each `or` as a relation of its own")
    }

    fn head(&mut self, head: &Expr) -> Result<Atom, RuleError> {
        let name = head.split()?.0.to_lowercase();
        let hint = match &name[..] {
            "true" => "write `init` for the first state and `next` for the following one",
            "does" => "write `legal` to say which moves a role may make",
            "not" | "or" | "and" | "distinct" => "it can only be a condition, after the head",
            _ => return self.atom(head),
        };
        refuse(head.span, format!("`{name}` cannot be a fact or the head of a rule"), hint)
    }

    /// The ways in which `expr` can hold, or else fail.
    fn condition(&mut self, expr: &Expr, holds: bool) -> Result<Alternatives, RuleError> {
        let (name, arguments) = expr.split()?;
        let name = name.to_lowercase();
        let literal = match &name[..] {
            "not" => {
                expect_arity(expr, 1)?;
                return self.condition(&arguments[0], !holds);
            }
            "or" | "and" => {
                let parts = arguments.iter().map(|part| self.condition(part, holds));
                let parts: Vec<Alternatives> = parts.collect::<Result<_, _>>()?;
                return match (name == "or") == holds {
                    true => Ok(merge_distincts(parts.into_iter().flatten())),
                    false => self.multiply(parts, expr.span),
                };
            }
            "distinct" => {
                expect_arity(expr, 2)?;
                let pair = [self.pattern(&arguments[0])?, self.pattern(&arguments[1])?];
                if holds { Literal::Distinct(vec![pair]) } else { Literal::Same(pair) }
            }
            "init" | "next" => {
                let message = format!("`{name}` cannot be a condition");
                return refuse(expr.span, message, "write `true` to test the current state");
            }
            _ if holds => Literal::Holds(self.atom(expr)?),
            _ => Literal::Not(self.atom(expr)?),
        };
        Ok(vec![vec![literal]])
    }

    fn atom(&mut self, expr: &Expr) -> Result<Atom, RuleError> {
        let (name, mut arguments) = expr.split()?;
        let span = expr.span;
        let key = match &name.to_lowercase()[..] {
            "<=" => {
                let hint = "write `(<= head conditions…)`, and close one rule before the next";
                return refuse(span, "`<=` is out of place here".into(), hint);
            }
            _ if name.starts_with('?') => {
                let message = format!("the variable `{name}` cannot stand for a sentence");
                return refuse(span, message, "to test a fact, write `(true ?fact)`");
            }
            "does" => expect_arity(expr, 2).map(|()| RelationKey::Does)?,
            "true" => match expect_arity(expr, 1).and_then(|()| arguments[0].term())? {
                (fact, _) if fact.starts_with('?') => self.rules.key(TRUE),
                (fact, parts) => {
                    arguments = parts;
                    RelationKey::Fact(self.rules.vocabulary.add_functor(&fact, parts.len()))
                }
            },
            lower => {
                // Older sheets write `(terminal)` for `terminal`.
                let name = match KEYWORDS.iter().find(|(keyword, _)| *keyword == lower) {
                    Some((_, arity)) => expect_arity(expr, *arity).map(|()| name.into())?,
                    None => expr.term()?.0,
                };
                RelationKey::Named(self.rules.vocabulary.add_name(&name), arguments.len())
            }
        };
        Ok(Atom { relation: self.relation(key), arguments: self.patterns(arguments)?, span })
    }

    fn patterns(&mut self, exprs: &[Expr]) -> Result<Vec<Pattern>, RuleError> {
        exprs.iter().map(|expr| self.pattern(expr)).collect()
    }

    fn pattern(&mut self, expr: &Expr) -> Result<Pattern, RuleError> {
        if let Form::Word(word) = expr.form
            && word.starts_with('?')
        {
            let entry = self.variables.entry(word.to_lowercase());
            let variable = entry.index();
            entry.or_insert_with(|| (word.to_owned(), expr.span));
            return Ok(Pattern::Variable(variable));
        }
        let (name, arguments) = expr.term()?;
        let functor = self.rules.vocabulary.add_functor(&name, arguments.len());
        let parts = self.patterns(arguments)?;
        if !parts.iter().all(|part| matches!(part, Pattern::Ground(_))) {
            return Ok(Pattern::Compound(functor, parts));
        }
        let terms = self.rules.terms.build_all(&parts, &[]);
        Ok(Pattern::Ground(self.rules.terms.add(functor, &terms)))
    }
}

/// Makes one test of the alternatives that are a lone `distinct`, the commonest use of `or`.
fn merge_distincts(alternatives: impl Iterator<Item = Vec<Literal>>) -> Alternatives {
    let (mut choice, mut pairs) = (Vec::new(), Vec::new());
    for mut alternative in alternatives {
        match &mut alternative[..] {
            [Literal::Distinct(more)] => pairs.append(more),
            _ => choice.push(alternative),
        }
    }
    choice.extend((!pairs.is_empty()).then(|| vec![Literal::Distinct(pairs)]));
    choice
}
