//! Agon's engine for the Game Description Language.
//!
//! A sheet is read (`kif`) and checked (`rules`), and can then be played at once by the `prover`.
//! A game that gets much use is also grounded into a gate `network`, if that takes no more than a
//! fixed amount of work. Nothing but speed tells the two apart.

mod components;
mod game;
mod kif;
mod machine;
mod moves;
mod network;
mod position;
mod proof;
mod prover;
mod prover_reasoner;
mod reasoner;
mod rows;
mod rules;
mod scenarios;
mod sheet;
mod terms;
mod vocabulary;
mod weight;

use std::sync::Arc;

use agon_core::{Diagnostic, Diagnostics, Fact, Game, RuleError, Source, Value};
use game::GdlGame;
pub use position::{compile_position, count_positions};
pub use proof::{Proof, Reason};
use rules::Rules;
pub use scenarios::run_scenarios;
use sheet::Sheet;

/// How a game's machines evaluate its rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Evaluation {
    /// By the prover at first, and by the network once the game has been used enough to repay it.
    Adaptive,
    Prover,
    /// By the network from the start. A game that has none does not compile.
    Network,
}

/// Compiles `source`.
pub fn compile(source: Source) -> Result<Arc<dyn Game>, Diagnostics> {
    compile_for(source, Evaluation::Adaptive)
}

/// Compiles `source` for one kind of evaluation, so that tests and benchmarks can compare them.
pub fn compile_for(source: Source, evaluation: Evaluation) -> Result<Arc<dyn Game>, Diagnostics> {
    let mut game =
        match read(&source).and_then(|rules| check_settings(&source, &rules).map(|()| rules)) {
            Ok(rules) => GdlGame::new(Sheet::new(source, rules), evaluation != Evaluation::Prover),
            Err(items) => return Err(Diagnostics { files: source.files, items }),
        };
    if evaluation == Evaluation::Network && game.network.get().is_none() {
        let items = vec![Diagnostic::error("these rules have no gate network")];
        return Err(Diagnostics { files: game.info().source.files.clone(), items });
    }
    if game.info().source.position().is_some() {
        game.set_up = position::set_up_moves(&game)?.into();
    }
    Ok(Arc::new(game))
}

/// What is valid in `source` but probably a mistake. Its errors come from [`compile`].
pub fn warnings(source: &Source) -> Vec<Diagnostic> {
    read(source).map(|rules| rules.warnings()).unwrap_or_default()
}

/// Explains why `question` holds in `state`, or why it does not: one proof for each answer.
///
/// The question is a fact, a move or any sentence of the rules, and may have variables. A fact is
/// explained by `arrival`, the state before and the joint move made there, or else by `init`. So is
/// a sentence that depends on `does`.
pub fn why(
    source: &Source,
    state: &[Fact],
    arrival: Option<(&[Fact], &[Value])>,
    question: &str,
) -> Result<Vec<Proof>, RuleError> {
    let rules = read(source).map_err(|mut errors| errors.swap_remove(0))?;
    proof::Explainer::new(rules, &source.files).explain(state, arrival, question)
}

fn read(source: &Source) -> Result<Rules, Vec<Diagnostic>> {
    Rules::read(source.files.first().map_or("", |file| &file.text))
}

fn check_settings(source: &Source, rules: &Rules) -> Result<(), Vec<Diagnostic>> {
    let roles = rules.roles.len();
    let refusal = |(name, value): &(String, String)| match &name[..] {
        "seats" if value.trim().parse() == Ok(roles) => None,
        "seats" => Some(
            Diagnostic::error(format!("the number of seats must be {roles}, not {value}"))
                .of_setting(name)
                .hint("a GDL game has one seat for each `role`"),
        ),
        _ => Some(
            Diagnostic::error(format!("there is no parameter called `{name}`"))
                .of_setting(name)
                .hint("a GDL game has no parameters"),
        ),
    };
    source
        .without_position()
        .settings
        .iter()
        .find_map(refusal)
        .map_or(Ok(()), |error| Err(vec![error]))
}
