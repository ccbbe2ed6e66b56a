//! Writes the state before a step of a replay as a test position.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use agon_core::{
    Chance, Diagnostics, Fact, Game, Language, Playback, PlaybackError, Position, Record, Seat,
    Seed, SourceFile, Value, listed,
};

use crate::rules::{self, RulesError};

#[derive(Debug, thiserror::Error)]
pub enum NewPositionError {
    #[error("there is no step {step}: the steps are 1 to {last}")]
    NoStep { step: u32, last: u32 },
    #[error("say with --seat whose move to test; in step {step} these seats move: {acting}")]
    UnclearSeat { step: u32, acting: String },
    #[error("no seat moves in step {0}")]
    NoMove(u32),
    #[error("`{mv}` is not a legal move for {seat} in that step")]
    Illegal { mv: String, seat: String },
    #[error("{seat} has no other move in that step, so there is nothing to test")]
    Forced { seat: String },
    #[error("that state cannot be written as a position:\n{0}")]
    Unwritable(Diagnostics),
    #[error("that state cannot be written as a position, since the rules lead to another")]
    OtherState,
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("{} holds something other than scenarios for these rules; choose another file", .0.display())]
    OtherFile(PathBuf),
    #[error(transparent)]
    Rules(#[from] RulesError),
    #[error(transparent)]
    Playback(#[from] PlaybackError),
}

/// A step of a replay in which a bot should have done better.
pub struct NewPosition<'a> {
    pub game: &'a dyn Game,
    pub record: &'a Record,
    pub step: u32,
    /// It may be left out if only one seat has a choice in that step.
    pub seat: Option<Seat>,
    /// The right moves. With none, any but the one in the replay is right.
    pub allowed: &'a [String],
    pub title: Option<&'a str>,
}

/// A scenario's text, and the state that it must set up.
struct WrittenPosition {
    text: String,
    facts: Vec<Fact>,
}

impl NewPosition<'_> {
    /// What the file of positions of the replay's game is called.
    pub fn usual_file(&self) -> String {
        agon_games::position_file(&self.game.info().source.files[0].name)
    }

    /// Adds the position to the file at `path`, which it makes if there is none.
    pub fn add_to(&self, path: &Path) -> Result<(), NewPositionError> {
        let source = self.game.info().source.without_position();
        let WrittenPosition { text, facts } = self.write()?;
        let mut file = match path.exists() {
            true => rules::read(path)?,
            false => SourceFile { name: self.usual_file(), text: String::new() },
        };
        let other_file = || NewPositionError::OtherFile(path.to_owned());
        let index = match file.text.trim() {
            "" => 0,
            _ if source.files.iter().any(|rules| rules.text == file.text) => Err(other_file())?,
            _ => super::count(source.language, &file).map_err(RulesError::Mistakes)?,
        };
        file.text = match (source.language, file.text.trim_end()) {
            (Language::Asm, "") => format!("module MyPositions\n{text}end\n"),
            (Language::Asm, earlier) => {
                let last = agon_asm::end_of_module(earlier).ok_or_else(other_file)?;
                let (body, end) = earlier.split_at(last);
                format!("{}\n\n{text}{end}\n", body.trim_end())
            }
            (Language::Gdl, "") => text,
            (Language::Gdl, earlier) => format!("{earlier}\n\n{text}"),
        };
        let folder = Path::new(".").join(path).with_file_name("");
        let position = super::compile(source.at_position(file.clone(), index), Some(&folder));
        let position = position.map_err(NewPositionError::Unwritable)?;
        if initial_states(&*position.game)?.iter().any(|start| *start != facts) {
            return Err(NewPositionError::OtherState);
        }
        crate::disk::write_whole(path, file.text.as_bytes())
            .map_err(|cause| NewPositionError::Write { path: path.to_owned(), cause })
    }

    fn write(&self) -> Result<WrittenPosition, NewPositionError> {
        let NewPosition { game, record, step, .. } = *self;
        if !(1..=record.steps).contains(&step) {
            return Err(NewPositionError::NoStep { step, last: record.steps });
        }
        let (info, mut machine) = (game.info(), game.machine());
        let mut playback = Playback::new(game, &mut *machine, record)?;
        let mut history = Vec::new();
        while playback.step() + 1 < step && playback.advance(None)? {
            let moves = playback.last_moves().iter().flatten().map(|mv| game.move_value(*mv));
            history.push(Vec::from_iter(moves.map(|mv| mv.to_string())).join(" "));
        }
        let facts = playback.machine().facts(None).map_err(PlaybackError::Rules)?;
        let mut legal = vec![Vec::new(); info.seats.len()];
        for (seat, moves) in legal.iter_mut().enumerate() {
            playback.machine().legal(seat, moves).map_err(PlaybackError::Rules)?;
        }
        let with_at_least =
            |count| Vec::from_iter((0..legal.len()).filter(|s| legal[*s].len() >= count));
        let (acting, choosing) = (with_at_least(1), with_at_least(2));
        let seat = match (self.seat, &acting[..], &choosing[..]) {
            (_, [], _) => return Err(NewPositionError::NoMove(step)),
            (Some(seat), ..) if acting.contains(&seat) => seat,
            (None, _, &[seat]) | (None, &[seat], _) => seat,
            _ => {
                let acting = listed(acting.iter().map(|seat| &info.seats[*seat]), 64);
                return Err(NewPositionError::UnclearSeat { step, acting });
            }
        };
        let name = &info.seats[seat];
        if !choosing.contains(&seat) {
            return Err(NewPositionError::Forced { seat: name.clone() });
        }
        let mut moves = Vec::new();
        for text in self.allowed {
            let mut rest = text.as_str();
            let mv = game.read_move(&mut rest).filter(|_| rest.trim().is_empty());
            let mv = mv.filter(|mv| playback.machine().is_legal(seat, *mv) == Ok(true));
            let illegal = || NewPositionError::Illegal { mv: text.clone(), seat: name.clone() };
            moves.push(game.move_value(mv.ok_or_else(illegal)?).to_string());
        }
        let keyword = if moves.is_empty() { "forbid" } else { "allow" };
        if moves.is_empty() && playback.advance(None)? {
            moves.extend(playback.last_moves()[seat].map(|mv| game.move_value(mv).to_string()));
        }

        let usual = format!("{name} in step {step} of the match with seed {}", record.seed);
        let title = self.title.unwrap_or(&usual).replace(char::is_control, " ");
        let text = match info.source.language {
            Language::Asm => format!(
                "  scenario \"{}\"\n    with {}\n{}    play {name}\n    {keyword} {}\n  end\n",
                title.replace('"', "'"),
                self.parameters(),
                self.updates(&facts)?,
                moves.join(", "),
            ),
            Language::Gdl => format!(
                "(scenario ({})\n{}  (play {name})\n  ({keyword} {}))\n",
                title.replace(['(', ')', ';'], " "),
                String::from_iter(history.iter().map(|moves| format!("  (move {moves})\n"))),
                moves.join(" "),
            ),
        };
        Ok(WrittenPosition { text, facts })
    }

    fn parameters(&self) -> String {
        let info = self.game.info();
        let own = info.settings.iter().map(|it| format!(", {} = {}", it.name, it.value));
        format!("seats = {}{}", info.seats.len(), String::from_iter(own))
    }

    /// The `given` that turns each initial state of the rules into the one with these `facts`.
    fn updates(&self, facts: &[Fact]) -> Result<String, NewPositionError> {
        let info = self.game.info();
        let source = info.source.without_position().with("seats", info.seats.len());
        let source = info.settings.iter().fold(source, |all, it| all.with(&it.name, &it.value));
        let starts = initial_states(&*rules::compile(source).map_err(RulesError::Mistakes)?)?;
        let starts = Vec::from_iter(starts.iter().map(BTreeSet::from_iter));
        let location = |fact: &Fact| (fact.name.clone(), fact.arguments.clone());
        let defined = BTreeSet::from_iter(facts.iter().map(location));
        let is_new = |fact: &&Fact| !starts.iter().all(|start| start.contains(fact));
        let gone = starts.iter().flatten().filter(|fact| !defined.contains(&location(fact)));
        let gone = gone.map(|fact| Fact { value: Some(Value::Undef), ..(*fact).clone() });
        let updates = facts.iter().filter(is_new).cloned().chain(BTreeSet::from_iter(gone));
        let updates =
            Vec::from_iter(updates.map(|fact| fact.to_string().replacen(" = ", " := ", 1)));
        Ok(match updates.is_empty() {
            true => String::new(),
            false => format!("    given\n      {}\n", updates.join(",\n      ")),
        })
    }
}

/// The facts that the game starts with, on each seed that positions are played on.
fn initial_states(game: &dyn Game) -> Result<Vec<Vec<Fact>>, PlaybackError> {
    let mut machine = game.machine();
    let start = |seed| {
        machine.start(&mut Chance::of_match(Seed(seed)))?;
        Ok(machine.facts(None)?)
    };
    (0..Position::SEEDS).map(start).collect()
}
