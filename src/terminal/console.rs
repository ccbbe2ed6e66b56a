//! The terminal itself. It draws on standard error, which leaves standard output to results.

use std::io::{self, BufWriter, IsTerminal, Stderr};
use std::time::{Duration, Instant};

use crossterm::event::{self, Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ratatui::{Terminal, TerminalOptions, Viewport};

/// Whether there is a screen to draw on and a keyboard to read.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// The whole screen and single keys, until it is dropped.
pub struct Console {
    terminal: Terminal<CrosstermBackend<BufWriter<Stderr>>>,
    has_true_colour: bool,
}

impl Console {
    pub fn open() -> io::Result<Console> {
        #[cfg(unix)]
        restore_on_signals()?;
        // A serial line, or a container's terminal, may not know its size.
        let viewport = match terminal::size() {
            Ok((1.., 1..)) => Viewport::Fullscreen,
            _ => Viewport::Fixed(Rect::new(0, 0, 80, 24)),
        };
        let backend = CrosstermBackend::new(BufWriter::new(io::stderr()));
        let terminal = Terminal::with_options(backend, TerminalOptions { viewport })?;
        let has_true_colour = crossterm::style::available_color_count() > 256;
        terminal::enable_raw_mode()?;
        let console = Console { terminal, has_true_colour };
        execute!(io::stderr(), EnterAlternateScreen)?;
        Ok(console)
    }

    /// Replaces the screen with what `draw` paints on an empty one.
    pub fn show(&mut self, draw: impl FnOnce(&mut Buffer)) -> io::Result<()> {
        let drawn = self.terminal.draw(|frame| {
            draw(frame.buffer_mut());
            for cell in frame.buffer_mut().content.iter_mut().filter(|_| !self.has_true_colour) {
                (cell.fg, cell.bg) = (in_palette(cell.fg), in_palette(cell.bg));
            }
        });
        drawn.map(drop)
    }

    /// The next key, or `None` after `patience`. Ctrl-C is Esc, and a change of size is `Null`.
    pub fn key(&self, patience: Option<Duration>) -> io::Result<Option<KeyCode>> {
        let deadline = patience.map(|patience| Instant::now() + patience);
        loop {
            if let Some(deadline) = deadline
                && !event::poll(deadline.saturating_duration_since(Instant::now()))?
            {
                return Ok(None);
            }
            match event::read()? {
                Event::Key(KeyEvent { kind: KeyEventKind::Release, .. }) => {}
                Event::Key(KeyEvent {
                    code: KeyCode::Char(letter),
                    modifiers: KeyModifiers::CONTROL,
                    ..
                }) => {
                    match letter {
                        'c' | 'd' => return Ok(Some(KeyCode::Esc)),
                        // What some terminals send for these keys, and all for a typed-ahead line.
                        'h' => return Ok(Some(KeyCode::Backspace)),
                        'j' => return Ok(Some(KeyCode::Enter)),
                        _ => {}
                    }
                }
                Event::Key(key) => return Ok(Some(key.code)),
                Event::Resize(..) => return Ok(Some(KeyCode::Null)),
                _ => {}
            }
        }
    }
}

/// The nearest of 256 colours.
fn in_palette(colour: Color) -> Color {
    let Color::Rgb(r, g, b) = colour else { return colour };
    // xterm's palette: 24 greys from 8 in steps of 10, and a cube of 0, 95, 135, … 255.
    if r.max(g).max(b) - r.min(g).min(b) < 36 {
        return Color::Indexed(232 + (g.saturating_sub(3) / 10).min(23));
    }
    let level = |channel: u8| if channel < 48 { 0 } else { ((channel - 35) / 40).max(1) };
    Color::Indexed(16 + 36 * level(r) + 6 * level(g) + level(b))
}

impl Drop for Console {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    if terminal::is_raw_mode_enabled().unwrap_or(true) {
        let _ = execute!(io::stderr(), cursor::Show, LeaveAlternateScreen);
        let _ = terminal::disable_raw_mode();
    }
}

/// A signal ends the process without dropping anything. The thread outlives the console, since a
/// signal that has been handled once would be ignored without it.
#[cfg(unix)]
fn restore_on_signals() -> io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new(signal_hook::consts::TERM_SIGNALS)?;
    std::thread::Builder::new().spawn(move || {
        for signal in signals.forever() {
            let _no_more_drawing = io::stderr().lock();
            restore();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}
