//! The bots that the last grading run found similar.

use std::io::ErrorKind;

use serde::{Deserialize, Serialize};

use crate::error::HostError;
use crate::http::{Answer, Call, Reply};

#[derive(Serialize)]
struct SimilarList {
    similar: Vec<SimilarJson>,
}

#[derive(Serialize, Deserialize)]
struct SimilarJson {
    bots: Vec<String>,
    why: String,
    /// For each bot, the version that counts now. A reference bot has none.
    #[serde(skip_deserializing)]
    versions: Vec<Option<i64>>,
}

pub fn list(call: Call) -> Answer {
    let (name, course) = (&call.assignment()?.name, &call.app.course);
    let path = course.output_folder(name).join("data/similar.json");
    let mut similar: Vec<SimilarJson> = match std::fs::read(&path) {
        // Nothing has been graded yet.
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => {
            serde_json::from_slice(&read.map_err(HostError::at(path))?).map_err(HostError::from)?
        }
    };
    let all_work = course.all_work(name)?;
    let counted =
        |name: &String| Some(all_work.iter().find(|it| it.entrant.name == *name)?.counted()?.id);
    for group in &mut similar {
        group.versions = group.bots.iter().map(counted).collect();
    }
    Reply::json(&SimilarList { similar })
}
