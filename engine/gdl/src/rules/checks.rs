//! The checks that need whole clauses or the whole sheet, and what they find out on the way.

use agon_core::{Diagnostic, MAX_SEATS};

use super::lower::MAX_ERRORS;
use super::{
    Clause, DOES, GOAL, INIT, LEGAL, Literal, ROLE, RelationId, RelationKey, Rules, Scope,
    Statistics, TERMINAL, cycles,
};

/// Checks `rules`, and fills in their roles, scopes and statistics.
pub fn finish(rules: &mut Rules) -> Result<(), Vec<Diagnostic>> {
    rules.vocabulary.finish();
    if let Some(error) = incomplete_information(rules) {
        return Err(vec![error]);
    }
    let mut errors: Vec<Diagnostic> = Vec::new();
    for error in rules.clauses.iter().flat_map(unsafe_variables) {
        if errors.len() == MAX_ERRORS {
            break;
        } else if !errors.contains(&error) {
            errors.push(error);
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    spread_scopes(rules);
    cycles::number(rules);
    for relation in 0..rules.relations.len() {
        rules.relations[relation].statistics = Statistics::of(rules.fact_rows(relation));
    }
    errors.extend(find_roles(rules));
    let limits = [(INIT, Scope::Game), (LEGAL, Scope::State), (GOAL, Scope::State)];
    let limits = limits.into_iter().chain([(TERMINAL, Scope::State)]);
    errors.extend(limits.filter_map(|(keyword, most)| overreach(rules, keyword, most)));
    errors.extend(cycles::certain(rules));
    if errors.is_empty() { Ok(()) } else { Err(errors) }
}

/// GDL-II defines `sees` for the game's manager. A sheet that reads it has merely used the word.
fn incomplete_information(rules: &Rules) -> Option<Diagnostic> {
    let sees =
        rules.relations.get_index_of(&RelationKey::Named(rules.vocabulary.name("sees")?, 2))?;
    if rules.clauses.iter().flat_map(Clause::atoms).any(|atom| atom.relation == sees) {
        return None;
    }
    let head = &rules.clauses[rules.definition(sees).min()?].head;
    let error = Diagnostic::error("`sees` belongs to GDL-II, which is not supported yet");
    Some(error.at(head.span).hint("write a game with secrets or chance as ASM rules"))
}

fn unsafe_variables(clause: &Clause) -> Vec<Diagnostic> {
    let mut is_unsafe = vec![false; clause.variables.len()];
    let mut mark = |variable| is_unsafe[variable] = true;
    clause.head.arguments.iter().for_each(|argument| argument.each_variable(&mut mark));
    clause.body.iter().for_each(|literal| literal.each_variable(&mut mark));
    for literal in clause.body.iter().filter(|literal| matches!(literal, Literal::Holds(_))) {
        literal.each_variable(|variable| is_unsafe[variable] = false);
    }
    let variables = clause.variables.iter().zip(is_unsafe).filter(|(_, is_unsafe)| *is_unsafe);
    let error = |((name, span), _): (&(String, _), _)| {
        Diagnostic::error(format!("the variable `{name}` is unsafe: nothing gives it a value"))
            .at(*span)
            .hint("it must appear in a condition other than `not` and `distinct`, in every branch of an `or`")
    };
    variables.map(error).collect()
}

pub(super) fn spread_scopes(rules: &mut Rules) {
    let mut readers = vec![Vec::new(); rules.relations.len()];
    for clause in &rules.clauses {
        clause.atoms().for_each(|atom| readers[atom.relation].push(clause.head.relation));
    }
    let mut pending: Vec<RelationId> = (0..readers.len()).collect();
    while let Some(relation) = pending.pop() {
        let scope = rules.relations[relation].scope;
        for reader in &readers[relation] {
            if rules.relations[*reader].scope < scope {
                rules.relations[*reader].scope = scope;
                pending.push(*reader);
            }
        }
    }
}

fn find_roles(rules: &mut Rules) -> Option<Diagnostic> {
    if let Some(rule) = rules.relations[ROLE].rules.first() {
        let error = Diagnostic::error("`role` cannot be the head of a rule");
        return Some(error.at(rules.clauses[*rule].head.span).hint("list each role as a fact"));
    }
    let mut roles = Vec::new();
    for (row, fact) in rules.fact_rows(ROLE).zip(&rules.relations[ROLE].facts) {
        if !roles.contains(&row[0]) {
            roles.push(row[0]);
        }
        if roles.len() > MAX_SEATS {
            let error = Diagnostic::error(format!("a game has at most {MAX_SEATS} roles"));
            return Some(error.at(rules.clauses[*fact].span));
        }
    }
    rules.roles = roles;
    rules.roles.is_empty().then(|| {
        Diagnostic::error("the sheet has no role")
            .hint("name each player in prefix notation, as in `(role white)`")
    })
}

/// The error of a keyword that depends on more than it may.
fn overreach(rules: &Rules, keyword: RelationId, most: Scope) -> Option<Diagnostic> {
    let conditions = |relation: RelationId| {
        rules.relations[relation].rules.iter().flat_map(|rule| rules.clauses[*rule].atoms())
    };
    let first = conditions(keyword).find(|atom| rules.relations[atom.relation].scope > most)?;
    let needed = rules.needed_by([first.relation]);
    let inner = (0..needed.len()).filter(|relation| needed[*relation]).flat_map(conditions);
    let source = [first].into_iter().chain(inner).find(|atom| {
        let relation = &rules.relations[atom.relation];
        relation.scope > most && relation.rules.is_empty()
    })?;
    let (word, hint) = match source.relation {
        DOES => ("does", "only `next` may look at the moves; keep what you need in the state"),
        _ => ("true", "there is no state before the initial one"),
    };
    let message = format!("`{}` cannot depend on `{word}`", rules.relation_name(keyword));
    let error = Diagnostic::error(message).at(first.span).hint(hint);
    Some(if source.span == first.span { error } else { error.label(source.span, "through this") })
}
