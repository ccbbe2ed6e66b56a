//! The pages of the knockout that the last grading run played.

use std::fs::File;

use agon_course::knockout::BRACKET_PAGE;

use super::grades::file_names;
use crate::error::{ApiError, HostError};
use crate::http::{Answer, Call, Reply};

/// The bracket's page, or that of a match beside it.
pub fn page(call: Call) -> Answer {
    let mut folder = call.app.course.output_folder(&call.assignment()?.name).join(BRACKET_PAGE);
    folder.pop();
    let name = file_names(&folder).into_iter().find(|name| name == call.parameter("file"));
    let name = name.ok_or(ApiError::NotFound("knockout page"))?;
    Reply::download(&name, File::open(folder.join(&name)).map_err(HostError::at(folder))?)
}
