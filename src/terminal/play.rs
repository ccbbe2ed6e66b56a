//! A match that is shown while it is played, perhaps with people in some seats.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::{Duration, Instant};

use agon_core::{
    Bot, Entrant, Game, Machine, Move, Record, Seat, Seats, Seed, Stop, Turn, listed, printable,
};
use agon_runner::bots::NamedBot;
use agon_runner::play::{Live, Player, Setup, play_live};
use agon_viewer::scene::BoardLayout;
use crossterm::event::KeyCode;
use ratatui::text::Line;
use ratatui::widgets::Widget;

use super::TerminalError;
use super::chooser::{LegalMove, MoveChooser};
use super::console::{Console, is_interactive};
use super::screen::Screen;
use super::text::{BRIGHT, DIM, line};

/// The name under which a person takes a seat.
pub const HUMAN: &str = "human";

/// A [`Live`] match in which a seat without a bot is a person's.
pub struct InteractiveMatch<'a> {
    pub seed: Seed,
    pub seats: Vec<Option<NamedBot>>,
    pub opening: Option<(&'a Record, u32)>,
    pub tick: Option<Duration>,
}

impl<'a> InteractiveMatch<'a> {
    /// The match, with a bot from `person` in each person's seat.
    pub fn into_live(self, person: impl Fn() -> Box<dyn Bot + 'a>) -> Live<'a> {
        let InteractiveMatch { seed, seats, opening, tick } = self;
        let local = || Player::Local(Entrant { name: HUMAN.to_owned(), bot: person() });
        let players = seats.into_iter().map(|seat| seat.map_or_else(local, Player::Bot)).collect();
        Live { seed, players, opening, tick }
    }
}

/// Plays a match on the screen. Without a terminal, people's moves are lines of standard input.
/// Quitting, or the end of that input, ends the match where it stands.
pub fn play(
    game: &Arc<dyn Game>,
    setup: Setup,
    interactive: InteractiveMatch<'_>,
) -> Result<Record, TerminalError> {
    let InteractiveMatch { seats, tick, .. } = &interactive;
    let people: Seats = (0..seats.len()).filter(|seat| seats[*seat].is_none()).collect();
    let screen = RefCell::new(PlayScreen {
        game: &**game,
        screen: Screen::new(&**game, BoardLayout::from_random_play(&**game)),
        console: is_interactive().then(Console::open).transpose()?,
        people,
        viewer: people.iter().next(),
        chooser: MoveChooser::default(),
        chosen: vec![None; seats.len()],
        is_realtime: tick.is_some(),
        early_keys: VecDeque::new(),
        shown: Instant::now(),
        stop: None,
    });
    let live = interactive.into_live(|| Box::new(Human(&screen)));
    let record = play_live(game, setup, live, &mut |machine, record| {
        let mut screen = screen.borrow_mut();
        if record.load_failures().next().is_some() {
            return ControlFlow::Break(());
        }
        if let Err(error) = screen.show_and_ask(machine, record) {
            screen.stop = Some(Err(error));
        }
        if screen.stop.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    screen.into_inner().stop.transpose()?;
    Ok(record)
}

/// Hands the referee the move that a person chose before the step.
struct Human<'t, 'a>(&'t RefCell<PlayScreen<'a>>);

impl Bot for Human<'_, '_> {
    fn start(&mut self, _: &mut Turn<'_>) -> Result<(), Stop> {
        Ok(())
    }

    fn decide(&mut self, turn: &mut Turn<'_>) -> Result<(), Stop> {
        let mut screen = self.0.borrow_mut();
        if screen.is_realtime
            && let Err(error) = screen.take_pressed_keys(turn.seat())
        {
            screen.stop = Some(Err(error));
        }
        if let Some(mv) = screen.chosen[turn.seat()].take() {
            turn.propose(mv);
        }
        Ok(())
    }
}

struct PlayScreen<'a> {
    game: &'a dyn Game,
    screen: Screen<'a>,
    console: Option<Console>,
    people: Seats,
    /// The person who chose last, or the referee if there are no people.
    viewer: Option<Seat>,
    chooser: MoveChooser,
    chosen: Vec<Option<Move>>,
    is_realtime: bool,
    /// Keys pressed while others moved, which a quick player means for the next turn.
    early_keys: VecDeque<KeyCode>,
    shown: Instant,
    /// Why the match is to end now: somebody quit, or the terminal failed.
    stop: Option<io::Result<()>>,
}

impl PlayScreen<'_> {
    /// Shows a state, and asks the people who act in it.
    fn show_and_ask(&mut self, machine: &mut dyn Machine, record: &Record) -> io::Result<()> {
        let mut has_asked = false;
        for seat in Seats(machine.acting().0 & self.people.0).iter() {
            let offers = self.offers(machine, seat);
            if let [only] = &offers[..] {
                self.chosen[seat] = Some(only.mv);
            } else if self.stop.is_none() && !offers.is_empty() {
                // In real time a choice that is half made outlasts the step.
                if !self.is_realtime || offers != self.chooser.offers {
                    self.chooser = MoveChooser::new(offers);
                }
                self.hand_over(seat)?;
                (self.viewer, has_asked) = (Some(seat), true);
                self.update(machine, record);
                self.ask(machine, seat)?;
            }
        }
        if has_asked || self.stop.is_some() {
            return Ok(());
        }
        self.update(machine, record);
        if machine.is_terminal() { self.close(machine.ending()) } else { self.show_step() }
    }

    fn update(&mut self, machine: &mut dyn Machine, record: &Record) {
        if !self.game.info().draws {
            // A board that grew to hold a hidden thing would show where that is.
            self.screen.renderer.layout.observe(&machine.facts(self.viewer).unwrap_or_default());
        }
        self.screen.update(machine, self.viewer, record, record.steps, false);
    }

    /// Where people share a screen and have secrets, hides it until the next one has the keyboard.
    fn hand_over(&mut self, seat: Seat) -> io::Result<()> {
        let info = self.game.info();
        if !info.has_secrets || self.is_realtime || self.viewer == Some(seat) {
            return Ok(());
        }
        self.early_keys.clear();
        self.screen.change_view();
        let notice = format!("Pass the keyboard to {}, who presses Enter.", info.seats[seat]);
        while let Some(console) = &mut self.console {
            console.show(|buffer| line(&notice, BRIGHT).render(buffer.area, buffer))?;
            if matches!(self.key(None)?, None | Some(KeyCode::Enter)) {
                break;
            }
        }
        Ok(())
    }

    fn offers(&self, machine: &mut dyn Machine, seat: Seat) -> Vec<LegalMove> {
        let mut moves = Vec::new();
        // If the rules fail here, the referee meets that next and reports it.
        machine.legal(seat, &mut moves).unwrap_or_else(|_| moves.clear());
        let offer = |mv| {
            let value = self.game.move_value(mv);
            LegalMove::new(mv, value.to_string(), self.screen.renderer.layout.target(&value))
        };
        moves.into_iter().map(offer).collect()
    }

    fn show(&mut self, cursor: Option<[i64; 2]>, footer: &[Line]) -> io::Result<()> {
        match &mut self.console {
            Some(console) => console.show(|buffer| self.screen.draw(buffer, cursor, footer)),
            None => self.screen.print(&mut io::stderr().lock()),
        }
    }

    /// The next key but Esc, which ends the match.
    fn key(&mut self, patience: Option<Duration>) -> io::Result<Option<KeyCode>> {
        if let Some(key) = self.early_keys.pop_front() {
            return Ok(Some(key));
        }
        let key = self.console.as_ref().map_or(Ok(None), |console| console.key(patience))?;
        if key == Some(KeyCode::Esc) {
            self.stop = Some(Ok(()));
        }
        Ok(key.filter(|_| self.stop.is_none()))
    }

    fn ask(&mut self, machine: &mut dyn Machine, seat: Seat) -> io::Result<()> {
        while self.chosen[seat].is_none() && self.stop.is_none() {
            self.show(self.chooser.cursor(), &self.chooser.lines(&self.game.info().seats[seat]))?;
            if self.console.is_none() {
                self.chosen[seat] = self.read_line(machine, seat)?;
            } else if self.is_realtime {
                break;
            } else if let Some(key) = self.key(None)? {
                let typed = (key == KeyCode::Enter).then(|| self.typed_move(machine, seat));
                self.chosen[seat] = typed.flatten().or_else(|| self.chooser.press(key));
            }
        }
        self.shown = Instant::now();
        Ok(())
    }

    fn read_line(&mut self, machine: &mut dyn Machine, seat: Seat) -> io::Result<Option<Move>> {
        let legal = listed(self.chooser.offers.iter().map(|offer| &offer.text), 30);
        let prompt = format!("{}'s move ({legal}):", self.game.info().seats[seat]);
        writeln!(io::stderr(), "{}", printable(&prompt))?;
        let mut line = Vec::new();
        if io::BufRead::read_until(&mut io::stdin().lock(), b'\n', &mut line)? == 0 {
            self.stop = Some(Ok(()));
            return Ok(None);
        }
        self.chooser.typed = agon_runner::text::decode(&line).trim().to_owned();
        let mv = self.typed_move(machine, seat).or_else(|| self.chooser.named());
        if mv.is_none() {
            writeln!(io::stderr(), "`{}` is not a legal move now", printable(&self.chooser.typed))?;
        }
        Ok(mv)
    }

    /// The move that is typed in full. A game may have more legal moves than it lists.
    fn typed_move(&self, machine: &mut dyn Machine, seat: Seat) -> Option<Move> {
        let mut rest = self.chooser.typed.as_str();
        let mv = self.game.read_move(&mut rest).filter(|_| rest.trim().is_empty())?;
        machine.is_legal(seat, mv).ok()?.then_some(mv)
    }

    /// Takes the first move among the keys pressed so far. The rest wait for later turns.
    fn take_pressed_keys(&mut self, seat: Seat) -> io::Result<()> {
        while self.chosen[seat].is_none()
            && let Some(key) = self.key(Some(Duration::ZERO))?
        {
            self.chosen[seat] = self.chooser.press(key);
        }
        Ok(())
    }

    /// Shows a step in which no person chooses, for long enough to be seen.
    fn show_step(&mut self) -> io::Result<()> {
        let Some(console) = &mut self.console else { return Ok(()) };
        let keys = if self.people.is_empty() { "Space pauses. Esc quits." } else { "Esc quits." };
        console
            .show(|buffer| self.screen.draw(buffer, None, &[Line::default(), line(keys, DIM)]))?;
        let stay = if self.is_realtime { Duration::ZERO } else { self.screen.step_time() };
        let mut is_paused = false;
        while let Some(key) =
            console.key((!is_paused).then(|| stay.saturating_sub(self.shown.elapsed())))?
        {
            match key {
                KeyCode::Esc => {
                    self.stop = Some(Ok(()));
                    break;
                }
                _ if !self.people.is_empty() => self.early_keys.push_back(key),
                KeyCode::Char(' ') => is_paused = !is_paused,
                _ => {}
            }
        }
        self.shown = Instant::now();
        Ok(())
    }

    fn close(&mut self, ending: Option<String>) -> io::Result<()> {
        self.early_keys.clear();
        let ending = ending.map(|how| format!(": {how}")).unwrap_or_default();
        let footer =
            [line(&format!("The match is over{ending}."), BRIGHT), line("Press Enter.", DIM)];
        self.show(None, &footer)?;
        while self.key(None)?.is_some_and(|key| !matches!(key, KeyCode::Enter | KeyCode::Char('q')))
        {
            self.show(None, &footer)?;
        }
        Ok(())
    }
}
