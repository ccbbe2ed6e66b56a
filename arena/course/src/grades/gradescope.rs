//! A grade as Gradescope's `results.json`.

use serde_json::json;

use super::criteria::{RANK, sum};
use super::{Grade, Part};

pub fn results(grade: &Grade<'_>) -> Vec<u8> {
    let summary = summary(grade.score, grade.max_score, grade.submitter.problem.as_deref());
    results_file(&grade.parts, &summary, grade.rating)
}

pub fn summary(score: f64, max_score: f64, problem: Option<&str>) -> String {
    match problem {
        Some(why) => format!("No usable bot: {why}"),
        None => format!("{score} of {max_score} points."),
    }
}

pub fn results_file(parts: &[Part], summary: &str, rating: Option<f64>) -> Vec<u8> {
    let test = |part: &Part| {
        // Left to itself, Gradescope fails whatever has less than full points.
        let has_failed = part.score <= 0.0 && part.score < part.max_score && part.name != RANK;
        json!({
            "name": part.name,
            "score": part.score,
            "max_score": part.max_score,
            "status": if has_failed { "failed" } else { "passed" },
            "output": part.reason,
            "visibility": "visible",
        })
    };
    let leaderboard =
        rating.map(|value| json!({"name": "Rating", "value": value, "order": "desc"}));
    let results = json!({
        "score": sum(parts),
        "output": summary,
        // Gradescope would otherwise read the `<eof>` of a Lua error as HTML.
        "output_format": "text",
        "test_output_format": "text",
        "stdout_visibility": "hidden",
        "tests": parts.iter().map(test).collect::<Vec<_>>(),
        "leaderboard": Vec::from_iter(leaderboard),
    });
    format!("{results:#}\n").into_bytes()
}
