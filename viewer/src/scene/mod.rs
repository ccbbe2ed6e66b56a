//! From a state to a [`Picture`]. This is the only place that knows what shapes mean: the page,
//! the SVG export and the terminal just paint pictures.

mod attributes;
mod automatic;
mod builder;
mod colour;
mod flatten;
mod looks;
mod picture;
mod relations;
mod seats;

use agon_core::{Chance, Fact, GameInfo, Machine, Record, Seat, Shape};
pub use automatic::BoardLayout;
pub use builder::DrawingProblem;
use builder::PictureBuilder;
pub use colour::Colour;
pub use flatten::flatten;
pub use looks::fitting;
pub use picture::{
    CELL, Figure, Form, Look, Part, PartRole, Picture, Point, SceneEvent, SceneSettings, SharedLook,
};
pub use seats::{SeatStyle, seat_styles};

/// Makes the pictures of one game.
pub struct SceneRenderer<'a> {
    pub info: &'a GameInfo,
    pub builder: PictureBuilder,
    /// Where facts go when the rules draw nothing.
    pub layout: BoardLayout,
}

impl<'a> SceneRenderer<'a> {
    pub fn new(info: &'a GameInfo, layout: BoardLayout) -> SceneRenderer<'a> {
        SceneRenderer { info, builder: PictureBuilder::new(&info.seats), layout }
    }

    /// What the observer draws for `viewer`. Its failure spoils a picture, not the match.
    pub fn shapes(&mut self, machine: &mut dyn Machine, viewer: Option<Seat>) -> Vec<Shape> {
        machine.scene(viewer).unwrap_or_else(|error| {
            self.builder.report(None, error.render(&self.info.source.files));
            Vec::new()
        })
    }

    /// The picture of `shapes`, or without any, of the board that `facts` form, if they do.
    pub fn picture(&mut self, shapes: &[Shape], facts: &[Fact]) -> Option<Picture> {
        match shapes {
            [] => {
                let mut picture =
                    self.builder.picture(&self.layout.shapes(facts, &self.info.seats)?);
                // The facts name whole cells, however finely the layout divides them.
                picture.settings.unit = 1;
                Some(picture)
            }
            _ => Some(self.builder.picture(shapes)),
        }
    }
}

/// What is wrong with the scenes of the machine's state: the referee's and each seat's.
pub fn drawing_problems(game: &dyn agon_core::Game, machine: &mut dyn Machine) -> Vec<String> {
    let mut renderer = SceneRenderer::new(game.info(), BoardLayout::default());
    for viewer in [None].into_iter().chain((0..game.info().seats.len()).map(Some)) {
        let shapes = renderer.shapes(machine, viewer);
        renderer.picture(&shapes, &[]);
    }
    renderer.builder.into_problem_texts()
}

/// What is wrong with the marks that the bot of `seat` drew.
pub fn mark_problems(game: &dyn agon_core::Game, record: &Record, seat: Seat) -> Vec<String> {
    let mut renderer = SceneRenderer::new(game.info(), BoardLayout::default());
    // Marks are measured in the units of the board.
    let mut machine = game.machine();
    if machine.start(&mut Chance::of_match(record.seed)).is_ok() {
        renderer.picture(&machine.scene(None).unwrap_or_default(), &[]);
        renderer.builder.problems.clear();
    }
    renderer.builder.marks(seat, record.seats[seat].marks.iter().map(|mark| &mark.shape));
    renderer.builder.into_problem_texts()
}
