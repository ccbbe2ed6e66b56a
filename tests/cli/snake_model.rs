//! Snake by hand, as an independent check of `games/snake.asm` and as the benchmark's ceiling.
//!
//! It uses the standard library alone. Where the snakes start and where vitamins appear is up to
//! the caller.

use std::collections::VecDeque;

pub type Position = (i32, i32);

pub const DIRECTIONS: [(&str, Position); 4] =
    [("north", (0, 1)), ("east", (1, 0)), ("south", (0, -1)), ("west", (-1, 0))];

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub width: i32,
    pub height: i32,
    pub target: usize,
    pub rounds: u32,
    pub hunger: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Snake {
    /// The head comes first. A snake without cells is out.
    pub cells: VecDeque<Position>,
    pub hungry: bool,
    pub forfeited: bool,
    pub turns: u32,
    /// The step in which it went out.
    pub out_at: Option<u32>,
}

/// What a turn came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    /// The caller must place the next vitamin.
    Ate,
    Moved,
    FollowedOwnTail,
    Bit,
    /// Another's tail lay ahead, but it was not hungry.
    Declined,
    HitSnake,
    HitWall,
    Forfeited,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub settings: Settings,
    pub snakes: Vec<Snake>,
    pub vitamin: Option<Position>,
    /// The snake whose turn it is.
    pub turn: usize,
    steps: u32,
    alive: usize,
    has_winner: bool,
    /// Per cell, the snake that lies on it.
    owners: Vec<Option<u8>>,
}

impl Model {
    pub fn new(settings: Settings) -> Model {
        Model {
            settings,
            snakes: Vec::new(),
            vitamin: None,
            turn: 0,
            steps: 0,
            alive: 0,
            has_winner: false,
            owners: vec![None; (settings.width * settings.height) as usize],
        }
    }

    /// Starts a match with these bodies, reusing the memory of the last one.
    pub fn start(&mut self, bodies: &[[Position; 3]], first: usize) {
        self.owners.fill(None);
        self.snakes.resize_with(bodies.len(), Snake::default);
        for (seat, body) in bodies.iter().enumerate() {
            let mut cells = std::mem::take(&mut self.snakes[seat].cells);
            cells.clear();
            self.snakes[seat] = Snake { cells, ..Snake::default() };
            body.iter().rev().for_each(|cell| self.grow(seat, *cell));
        }
        (self.turn, self.steps, self.alive, self.has_winner) = (first, 0, bodies.len(), false);
        self.vitamin = None;
    }

    pub fn is_inside(&self, (x, y): Position) -> bool {
        (1..=self.settings.width).contains(&x) && (1..=self.settings.height).contains(&y)
    }

    pub fn is_free(&self, cell: Position) -> bool {
        self.is_inside(cell) && self.owners[self.index(cell)].is_none()
    }

    pub fn is_over(&self) -> bool {
        self.has_winner || self.alive <= 1 || self.snakes[self.turn].turns == self.settings.rounds
    }

    /// The cell ahead of the snake whose turn it is.
    pub fn ahead(&self, direction: usize) -> Position {
        let ((x, y), (dx, dy)) = (self.snakes[self.turn].cells[0], DIRECTIONS[direction].1);
        (x + dx, y + dy)
    }

    /// One snake's turn.
    pub fn step(&mut self, direction: usize) -> Event {
        let (me, cell) = (self.turn, self.ahead(direction));
        let event = self.judge(cell);
        self.steps += 1;
        self.snakes[me].turns += 1;
        match event {
            Event::Ate => {
                self.grow(me, cell);
                self.snakes[me].hungry = self.settings.hunger;
                self.vitamin = None;
            }
            Event::Moved | Event::FollowedOwnTail => {
                self.drop_tail(me);
                self.grow(me, cell);
            }
            Event::Bit => {
                self.shrink(self.owners[self.index(cell)].map_or(me, usize::from));
                self.grow(me, cell);
                self.snakes[me].hungry = false;
            }
            Event::Declined | Event::HitSnake | Event::HitWall => self.shrink(me),
            Event::Forfeited => (0..self.snakes[me].cells.len()).for_each(|_| self.shrink(me)),
        }
        self.has_winner = self.snakes[me].cells.len() == self.settings.target;
        let mut others = (me + 1..self.snakes.len()).chain(0..me);
        self.turn = others.find(|seat| !self.snakes[*seat].cells.is_empty()).unwrap_or(me);
        event
    }

    fn judge(&self, cell: Position) -> Event {
        let me = &self.snakes[self.turn];
        if me.forfeited {
            return Event::Forfeited;
        }
        if !self.is_inside(cell) {
            return Event::HitWall;
        }
        match self.owners[self.index(cell)].map(usize::from) {
            None if self.vitamin == Some(cell) => Event::Ate,
            None => Event::Moved,
            Some(owner) if self.snakes[owner].cells.back() != Some(&cell) => Event::HitSnake,
            Some(owner) if owner == self.turn => Event::FollowedOwnTail,
            Some(_) if self.settings.hunger && !me.hungry => Event::Declined,
            Some(_) => Event::Bit,
        }
    }

    fn index(&self, (x, y): Position) -> usize {
        ((y - 1) * self.settings.width + x - 1) as usize
    }

    fn grow(&mut self, seat: usize, cell: Position) {
        let index = self.index(cell);
        self.owners[index] = Some(seat as u8);
        self.snakes[seat].cells.push_front(cell);
    }

    fn drop_tail(&mut self, seat: usize) {
        if let Some(tail) = self.snakes[seat].cells.pop_back() {
            let index = self.index(tail);
            self.owners[index] = None;
        }
    }

    fn shrink(&mut self, seat: usize) {
        self.drop_tail(seat);
        if self.snakes[seat].cells.is_empty() {
            self.snakes[seat].out_at = Some(self.steps);
            self.alive -= 1;
        }
    }
}
