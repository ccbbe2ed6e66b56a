//! Picks one of the legal moves by keys, without knowing the game.

use agon_core::Move;
use crossterm::event::KeyCode;
use ratatui::text::Line;

use super::text::{BRIGHT, DIM, PLAIN, line, span};

/// The words that a key plays at once, if just one legal move ends in them. The first word that a
/// move has counts, so `up` goes to Page Up where there is a `north`.
const DIRECTIONS: [(KeyCode, &[&str]); 6] = [
    (KeyCode::Up, &["north", "up"]),
    (KeyCode::Down, &["south", "down"]),
    (KeyCode::Left, &["west", "left"]),
    (KeyCode::Right, &["east", "right"]),
    (KeyCode::PageUp, &["up"]),
    (KeyCode::PageDown, &["down"]),
];

#[derive(PartialEq)]
pub struct LegalMove {
    pub mv: Move,
    pub text: String,
    words: String,
    /// The position on the board that the move names.
    target: Option<[i64; 2]>,
}

#[derive(Default)]
pub struct MoveChooser {
    pub offers: Vec<LegalMove>,
    pub typed: String,
    /// A position among the offers that fit what is typed.
    selected: usize,
}

/// `text` as lower-case words with a space around each, so brackets and commas need no typing.
fn words(text: &str) -> String {
    let parts = text.split(|c: char| c.is_whitespace() || "(),".contains(c));
    let spaced = parts.filter(|word| !word.is_empty()).flat_map(|word| [" ", word]);
    spaced.chain([" "]).collect::<String>().to_lowercase()
}

impl LegalMove {
    pub fn new(mv: Move, text: String, target: Option<[i64; 2]>) -> LegalMove {
        LegalMove { mv, words: words(&text), text, target }
    }
}

impl MoveChooser {
    pub fn new(offers: Vec<LegalMove>) -> MoveChooser {
        MoveChooser { offers, ..MoveChooser::default() }
    }

    /// The offers that fit what is typed so far, whose last word may be unfinished.
    fn fitting(&self) -> Vec<&LegalMove> {
        self.containing(words(&self.typed).trim_end())
    }

    /// The move that a finished line names, if just one has all of its words.
    pub fn named(&self) -> Option<Move> {
        match self.containing(&words(&self.typed))[..] {
            [offer] => Some(offer.mv),
            _ => None,
        }
    }

    /// The offer that `part` spells out, or else all that contain it.
    fn containing(&self, part: &str) -> Vec<&LegalMove> {
        match self.offers.iter().find(|offer| offer.words.trim_end() == part.trim_end()) {
            Some(exact) => vec![exact],
            None => self.offers.iter().filter(|offer| offer.words.contains(part)).collect(),
        }
    }

    pub fn cursor(&self) -> Option<[i64; 2]> {
        self.fitting().get(self.selected)?.target
    }

    /// The move, if this key settles it.
    pub fn press(&mut self, key: KeyCode) -> Option<Move> {
        if let Some(mv) = self.steered(key) {
            return Some(mv);
        }
        let fitting = self.fitting();
        let count = fitting.len().max(1);
        let (next, previous) = ((self.selected + 1) % count, (self.selected + count - 1) % count);
        self.selected = match key {
            KeyCode::Enter => {
                let mv = fitting.get(self.selected)?.mv;
                // In real time the chooser stays for the next move.
                self.selected = self.offers.iter().position(|offer| offer.mv == mv)?;
                self.typed.clear();
                return Some(mv);
            }
            KeyCode::Tab => next,
            KeyCode::BackTab => previous,
            KeyCode::Right => self.towards([1, 0]).unwrap_or(next),
            KeyCode::Left => self.towards([-1, 0]).unwrap_or(previous),
            KeyCode::Down => self.towards([0, -1]).unwrap_or(next),
            KeyCode::Up => self.towards([0, 1]).unwrap_or(previous),
            KeyCode::Backspace => self.typed.pop().map_or(self.selected, |_| 0),
            KeyCode::Char(letter) => {
                self.typed.push(letter);
                0
            }
            _ => self.selected,
        };
        None
    }

    fn steered(&self, key: KeyCode) -> Option<Move> {
        let (_, names) = DIRECTIONS.iter().find(|(known, _)| *known == key)?;
        names.iter().find_map(|name| {
            let ending = format!(" {name} ");
            let mut named = self.offers.iter().filter(|offer| offer.words.ends_with(&ending));
            named.next().filter(|_| named.next().is_none()).map(|offer| offer.mv)
        })
    }

    /// The nearest offer on the board in a direction, or the same one at the edge. `None` if the
    /// selected offer is not on the board.
    fn towards(&self, [east, north]: [i64; 2]) -> Option<usize> {
        let [x, y] = self.cursor()?;
        let cost = |(index, offer): (usize, &LegalMove)| {
            let [dx, dy] = offer.target.map(|[to_x, to_y]| [to_x - x, to_y - y])?;
            let (ahead, aside) = (dx * east + dy * north, (dx * north + dy * east).abs());
            (ahead > 0).then_some((ahead + 3 * aside, index))
        };
        let nearest = self.fitting().into_iter().enumerate().filter_map(cost).min();
        Some(nearest.map_or(self.selected, |(_, index)| index))
    }

    /// The prompt with the offers around the selected one, and a line about the keys.
    pub fn lines(&self, seat: &str) -> [Line<'static>; 2] {
        let mut prompt = line(&format!("{seat}'s move: {}_ ", self.typed), PLAIN);
        let fitting = self.fitting();
        for (index, offer) in
            fitting.iter().enumerate().skip(self.selected.saturating_sub(3)).take(40)
        {
            prompt.push_span(match index == self.selected {
                true => span(&format!("[{}]", offer.text), BRIGHT),
                false => span(&format!(" {} ", offer.text), DIM),
            });
        }
        if fitting.is_empty() {
            prompt.push_span(span("no legal move fits", BRIGHT));
        }
        let steers = DIRECTIONS.iter().any(|(key, _)| self.steered(*key).is_some());
        let keys = match (steers, self.steered(KeyCode::PageUp) != self.steered(KeyCode::Up)) {
            (true, true) => "Arrows move, Page Up and Page Down too; or type or Tab, then Enter.",
            (true, false) => "Arrows move; or type or Tab, then Enter.",
            (false, _) => "Choose with arrows, Tab or by typing, then Enter.",
        };
        [prompt, line(&format!("{keys} Esc quits."), DIM)]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The last move that `keys` settle.
    fn chosen(offers: &[(&str, Option<[i64; 2]>)], keys: &[KeyCode]) -> Option<u64> {
        let offer = |(&(text, target), n): (&(&str, _), _)| {
            LegalMove::new(Move(n), text.to_owned(), target)
        };
        let mut chooser = MoveChooser::new(offers.iter().zip(0..).map(offer).collect());
        keys.iter().filter_map(|key| chooser.press(*key)).last().map(|Move(n)| n)
    }

    #[test]
    fn typing_begins_afresh_after_each_move() {
        let keys = [KeyCode::Char('k'), KeyCode::Enter, KeyCode::Char('r'), KeyCode::Enter];
        assert_eq!(chosen(&[("run", None), ("kick", None)], &keys), Some(0));
    }

    #[test]
    fn arrows_play_moves_named_after_directions() {
        let offers = [("up", None), ("north", None), ("(go left)", None)];
        assert_eq!(chosen(&offers, &[KeyCode::Up]), Some(1));
        assert_eq!(chosen(&offers, &[KeyCode::PageUp]), Some(0));
        assert_eq!(chosen(&offers, &[KeyCode::Left]), Some(2));
    }

    #[test]
    fn arrows_walk_over_the_board_and_stop_at_its_edge() {
        let offers = [("(1, 1)", Some([1, 1])), ("(1, 2)", Some([1, 2])), ("(3, 1)", Some([3, 1]))];
        assert_eq!(chosen(&offers, &[KeyCode::Right, KeyCode::Right, KeyCode::Enter]), Some(2));
    }

    #[test]
    fn what_is_typed_in_full_wins_over_longer_moves() {
        let offers = [("(10, 1)", None), ("(1, 10)", None), ("(1, 1)", None)];
        let keys = [KeyCode::Char('1'), KeyCode::Char(' '), KeyCode::Char('1'), KeyCode::Enter];
        assert_eq!(chosen(&offers, &keys), Some(2));
        assert_eq!(chosen(&offers, &[KeyCode::Char('x'), KeyCode::Enter]), None);
    }
}
