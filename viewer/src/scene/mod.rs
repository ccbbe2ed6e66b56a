//! From a state to a [`Picture`]. This is the only place that knows what shapes mean: the page,
//! the SVG export and the terminal just paint pictures.

mod artist;
mod attributes;
mod automatic;
mod colour;
mod emblem;
mod flatten;
mod looks;
mod picture;
mod relations;

use agon_core::{Chance, Fact, GameInfo, Machine, Record, Seat, Shape};
use artist::Artist;
pub use automatic::Layout;
pub use colour::Colour;
pub use emblem::{Livery, liveries};
pub use flatten::flatten;
pub use looks::fitting;
pub use picture::{CELL, Event, Form, Item, Look, Part, Picture, Point, Role, SharedLook, Stage};

/// Makes the pictures of one game.
pub struct Studio<'a> {
    pub info: &'a GameInfo,
    pub artist: Artist,
    /// Where facts go when the rules draw nothing.
    pub layout: Layout,
}

impl<'a> Studio<'a> {
    pub fn new(info: &'a GameInfo, layout: Layout) -> Studio<'a> {
        Studio { info, artist: Artist::new(&info.seats), layout }
    }

    /// What the observer draws for `viewer`. Its failure spoils a picture, not the match.
    pub fn shapes(&mut self, machine: &mut dyn Machine, viewer: Option<Seat>) -> Vec<Shape> {
        machine.scene(viewer).unwrap_or_else(|error| {
            self.artist.complain(error.render(&self.info.source.files));
            Vec::new()
        })
    }

    /// The picture of `shapes`, or without any, of the board that `facts` form, if they do.
    pub fn picture(&mut self, shapes: &[Shape], facts: &[Fact]) -> Option<Picture> {
        match shapes {
            [] => {
                let mut picture =
                    self.artist.picture(&self.layout.shapes(facts, &self.info.seats)?);
                // The facts name whole cells, however finely the layout divides them.
                picture.stage.unit = 1;
                Some(picture)
            }
            _ => Some(self.artist.picture(shapes)),
        }
    }
}

/// What is wrong with the scenes of the machine's state: the referee's and each seat's.
pub fn drawing_problems(game: &dyn agon_core::Game, machine: &mut dyn Machine) -> Vec<String> {
    let mut studio = Studio::new(game.info(), Layout::default());
    for viewer in [None].into_iter().chain((0..game.info().seats.len()).map(Some)) {
        let shapes = studio.shapes(machine, viewer);
        studio.picture(&shapes, &[]);
    }
    studio.artist.problems
}

/// What is wrong with the marks that the bot of `seat` drew.
pub fn mark_problems(game: &dyn agon_core::Game, record: &Record, seat: Seat) -> Vec<String> {
    let mut studio = Studio::new(game.info(), Layout::default());
    // Marks are measured in the units of the board.
    let mut machine = game.machine();
    if machine.start(&mut Chance::of_match(record.seed)).is_ok() {
        studio.picture(&machine.scene(None).unwrap_or_default(), &[]);
        studio.artist.problems.clear();
    }
    studio.artist.marks(seat, record.seats[seat].marks.iter().map(|mark| &mark.shape));
    studio.artist.problems
}
