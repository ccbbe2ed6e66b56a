//! Gradescope takes grades only from an autograder, so ours hands each submission its results.

use std::io::{Cursor, Write};

use serde_json::json;
use zip::ZipWriter;
use zip::result::ZipResult;
use zip::write::SimpleFileOptions;

use super::Grade;

const SETUP: &str = "#!/bin/sh\n# The results are ready, so there is nothing to install.\n";

/// Gradescope runs it in `/autograder`, and unpacks the rest of the zip into `source` there.
/// For a submission that came later, it fails rather than give a grade that nobody earned.
const RUN: &str = r#"#!/bin/sh
set -eu
cd "$(dirname "$0")"
id=$(python3 -c 'import json; print(json.load(open("submission_metadata.json", "rb"))["id"])')
graded="source/submission_$id/results.json"
if [ ! -f "$graded" ]; then
    echo "This submission was not in the tournament. Export the submissions and run it again." >&2
    exit 1
fi
cp "$graded" results/results.json
"#;

pub fn results(grade: &Grade<'_>) -> Vec<u8> {
    let test = |part: &super::Part| {
        json!({
            "name": part.name,
            "score": part.score,
            "max_score": part.max_score,
            "status": if part.score >= part.max_score { "passed" } else { "failed" },
            "output": part.reason,
            "visibility": "visible",
        })
    };
    let summary = format!("{} of {} points.", grade.score, grade.max_score);
    let leaderboard =
        grade.rating.map(|value| json!({"name": "Rating", "value": value, "order": "desc"}));
    let results = json!({
        "score": grade.score,
        "output": grade.submitter.problem.as_ref().map_or(summary, |why| format!("No usable bot: {why}")),
        // Gradescope would otherwise read the `<eof>` of a Lua error as HTML.
        "output_format": "text",
        "tests": grade.parts.iter().map(test).collect::<Vec<_>>(),
        "leaderboard": Vec::from_iter(leaderboard),
    });
    format!("{results:#}\n").into_bytes()
}

/// The autograder that holds these `results.json` files.
pub fn autograder(results: &[(String, Vec<u8>)]) -> Vec<u8> {
    let fixed = [("setup.sh", SETUP), ("run_autograder", RUN)];
    let pack = || -> ZipResult<_> {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let fixed = fixed.iter().map(|(name, text)| (*name, text.as_bytes()));
        for (name, bytes) in
            fixed.chain(results.iter().map(|(name, bytes)| (&name[..], &bytes[..])))
        {
            zip.start_file(name, SimpleFileOptions::default().unix_permissions(0o755))?;
            zip.write_all(bytes)?;
        }
        Ok(zip.finish()?.into_inner())
    };
    pack().expect("files with distinct names can be packed in memory")
}
