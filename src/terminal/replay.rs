//! Plays a replay in the terminal.

use agon_core::{Game, Playback, Record, Seat};
use agon_viewer::is_scored;
use agon_viewer::scene::BoardLayout;
use crossterm::event::KeyCode;

use super::TerminalError;
use super::console::{Console, is_interactive};
use super::screen::Screen;
use super::text::{DIM, line};

const KEYS: &str = "Space play  ← → step  Home End  + - speed  v view  q quit";

/// Animates `record`, or starts paused at step `start`. Without a terminal it prints one step,
/// by default the last, on standard output.
pub fn watch(
    game: &dyn Game,
    record: &Record,
    start: Option<u32>,
    mut viewer: Option<Seat>,
) -> Result<(), TerminalError> {
    let mut machine = game.machine();
    let layout = BoardLayout::of_match(game, &mut *machine, record, viewer)?;
    let mut screen = Screen::new(game, layout);
    let mut console = is_interactive().then(Console::open).transpose()?;
    let mut step = start.unwrap_or(if console.is_some() { 0 } else { record.steps });
    let (mut playing, mut speed) = (start.is_none(), 1.0_f64);
    let mut playback = Playback::new(game, &mut *machine, record)?;
    let mut shown = None;
    loop {
        step = step.min(record.steps);
        let is_stale = shown.replace((step, viewer)) != Some((step, viewer));
        if is_stale && playback.step() >= step {
            playback = Playback::new(game, &mut *machine, record)?;
        }
        while playback.step() < step {
            // The table of facts marks what differs from the state that the screen saw before.
            if playback.step() + 1 == step {
                screen.update(playback.machine(), viewer, record, step - 1, false);
            }
            playback.advance(None)?;
        }
        if is_stale {
            screen.update(playback.machine(), viewer, record, step, is_scored(record, step));
        }
        let Some(console) = &mut console else {
            return Ok(screen.print(&mut std::io::stdout().lock())?);
        };
        playing &= step < record.steps;
        let footer = format!("{step}/{}  {KEYS}", record.steps);
        console.show(|buffer| screen.draw(buffer, None, &[line(&footer, DIM)]))?;
        match console.key(playing.then(|| screen.step_time().div_f64(speed)))? {
            None => step += 1,
            Some(KeyCode::Esc | KeyCode::Char('q')) => return Ok(()),
            Some(KeyCode::Char(' ')) if step == record.steps => (step, playing) = (0, true),
            Some(KeyCode::Char(' ')) => playing = !playing,
            Some(KeyCode::Left) => (step, playing) = (step.saturating_sub(1), false),
            Some(KeyCode::Right) => (step, playing) = (step + 1, false),
            Some(KeyCode::Home) => (step, playing) = (0, false),
            Some(KeyCode::End) => step = record.steps,
            Some(KeyCode::Char('+' | '=')) => speed = (speed * 2.0).min(64.0),
            Some(KeyCode::Char('-')) => speed = (speed / 2.0).max(0.125),
            Some(KeyCode::Char('v')) => {
                let next = viewer.map_or(0, |seat| seat + 1);
                viewer = (next < record.seats.len()).then_some(next);
                screen.change_view();
            }
            Some(_) => {}
        }
    }
}
