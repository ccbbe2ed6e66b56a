//! Shows matches: as a scene, as a web page and as an SVG picture. It knows no game, and touches no
//! file or thread.

mod audience;
mod page;
mod random_play;
mod result;
pub mod scene;
mod svg;

pub use audience::Audience;
pub use page::{EndExplanation, EndRule, Page, PageBuilder, last_step};
pub use result::{ScoreDisplay, is_scored, result};
pub use scene::{drawing_problems, mark_problems};
pub use svg::{LiveSvg, StateSvg, svg};
