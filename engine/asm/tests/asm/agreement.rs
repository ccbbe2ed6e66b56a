//! The optimiser changes nothing but speed.

use agon_core::{Chance, Game, Language, Move, RuleError, Seats, Seed, Source};

use crate::bundled;

/// Everything that can be seen of one random match, ending with "fault" if the rules fail.
fn transcript(game: &dyn Game, seed: u128, steps: usize, traced: bool) -> Vec<String> {
    let (mut machine, mut lines) = (game.machine(), Vec::new());
    let (mut chance, mut stream) = (Chance::of_match(Seed(seed)), Seed(seed).stream("moves", 0));
    let mut play = || -> Result<(), RuleError> {
        machine.start(&mut chance)?;
        for _ in 0..steps {
            lines.extend(machine.facts(None)?.iter().map(ToString::to_string));
            if machine.is_terminal() {
                break;
            }
            let (mut moves, mut legal) = (vec![Move(0); game.info().seats.len()], Vec::new());
            for seat in machine.acting().iter() {
                machine.legal(seat, &mut legal)?;
                lines.push(format!("{seat}: {:?}", &legal[..legal.len().min(500)]));
                let Some(mv) = machine.random_move(seat, &mut stream)? else { return Ok(()) };
                assert!(machine.is_legal(seat, mv)?);
                moves[seat] = mv;
            }
            match traced {
                true => machine.traced_step(&moves, Seats::NONE, &mut chance, &mut Vec::new())?,
                false => machine.step(&moves, Seats::NONE, &mut chance)?,
            }
        }
        lines.push(format!("{:?}", machine.scores()?));
        Ok(())
    };
    // Of two faults in one step, either may be met first.
    if let Err(error) = play() {
        assert!(!error.message.contains("compiled"), "{}", error.message);
        lines.push("fault".to_owned());
    }
    lines
}

/// Compares the two compilations on some matches, and counts those that end without a fault.
pub fn compare(source: &Source, matches: u128, steps: usize) -> usize {
    let [fast, plain] = [agon_asm::compile, agon_asm::compile_unoptimised].map(|compile| {
        compile(source.clone(), &mut bundled)
            .unwrap_or_else(|error| panic!("{error}\n{}", source.files[0].text))
    });
    let is_clean = |seed: &u128| {
        let (found, expected) = (
            transcript(&*fast, *seed, steps, *seed == 3),
            transcript(&*plain, *seed, steps, false),
        );
        let difference = found.iter().zip(&expected).find(|(a, b)| a != b);
        assert!(found == expected, "seed {seed}: {difference:?}\n{}", source.files[0].text);
        found.last().is_none_or(|line| line != "fault")
    };
    (0..matches).filter(is_clean).count()
}

#[test]
fn on_every_bundled_game() {
    for (name, text) in agon_games::GAMES.iter().filter(|(name, _)| name.ends_with(".asm")) {
        assert_eq!(compare(&Source::new(Language::Asm, name, text), 12, 120), 12, "{name}");
    }
}

#[test]
fn on_other_sizes() {
    for (game, name, value) in [
        ("snake", "seats", 8),
        ("snake", "width", 150),
        ("connect4", "columns", 13),
        ("tron", "seats", 4),
        ("tron", "size", 7),
        ("breakthrough", "size", 5),
        ("breakthrough", "size", 11),
        ("reversi", "size", 6),
        ("reversi", "size", 10),
    ] {
        let file = bundled(game).unwrap();
        assert_eq!(
            compare(&Source::new(Language::Asm, &file.name, &file.text).with(name, value), 6, 100),
            6,
            "{game}"
        );
    }
}

#[test]
fn on_a_board_of_several_words() {
    let rules = "
      module Three
        seats 2
        type Cell = (x : 1..13, y : 1..10)
        dynamic board(c : Cell) : Seat
        controlled put : Seat -> Cell
        legal(s, c) = board(c) = undef
        agent for each Seat board(put(self)) := self end
        at(p) = if p in Cell then board(p) else undef end
        wins(s) = exists c in Cell, d in {(1, 0), (1, -1)} : all i in 0..2 : at(c + i * d) = s
        terminal = (exists s in Seat : wins(s)) or all c in Cell : board(c) != undef
        score(s) = count c in Cell : board(c) = s and (wins(s) or c.x > 6)
      end";
    assert_eq!(compare(&crate::source(rules), 20, 140), 20);
}
