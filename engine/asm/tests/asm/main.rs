//! Tests of the language through the crate's public interface.

mod agreement;
mod any_text;
mod leaks;
mod manual;
mod mistakes;
mod random_rules;
mod semantics;

use std::sync::Arc;

use agon_core::{Chance, Diagnostics, Game, Language, Move, Seats, Seed, Source, SourceFile};

fn bundled(module: &str) -> Option<SourceFile> {
    let (name, text) = agon_games::find(&format!("{module}.asm"))?;
    Some(SourceFile { name: name.to_owned(), text: text.to_owned() })
}

fn source(text: &str) -> Source {
    Source::new(Language::Asm, "game.asm", text)
}

fn compile(text: &str) -> Result<Arc<dyn Game>, Diagnostics> {
    agon_asm::compile(source(text), &mut bundled)
}

/// A game for one seat, with these declarations and this rule for its agent.
fn game_of(declarations: &str, rule: &str) -> String {
    format!(
        "module Game\n  seats 1\n  controlled pick : Seat -> 0..3\n  terminal = false\n  score(s) = 0\n  \
         {declarations}\n  agent for each Seat\n    {rule}\n  end\nend\n"
    )
}

/// The facts after one step with the move 2, or else the rendered error.
fn after_one_step(game: &dyn Game) -> String {
    let (mut machine, mut chance) = (game.machine(), Chance::of_match(Seed(1)));
    let moves = vec![Move(2); game.info().seats.len()];
    match machine.start(&mut chance).and_then(|()| machine.step(&moves, Seats::NONE, &mut chance)) {
        Ok(()) => {
            let facts = machine.facts(None).unwrap();
            let own = facts.iter().filter(|fact| &*fact.name != "current");
            own.map(ToString::to_string).collect::<Vec<_>>().join("; ")
        }
        Err(error) => error.render(&game.info().source.files),
    }
}
