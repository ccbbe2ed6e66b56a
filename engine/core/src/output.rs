//! How much of a bot's log and marks is kept: the first part of each, and what leads up to a fault.

use std::collections::VecDeque;

use crate::text::clip;
use crate::{Limits, LogLine, Mark, SeatRecord, Shape, Value};

/// One seat's output so far. Past the limits, the latest waits here in case a fault follows.
#[derive(Default)]
pub(crate) struct BotOutput {
    logged_bytes: usize,
    recent_lines: VecDeque<LogLine>,
    recent_bytes: usize,
    dropped_lines: u64,
    marked_values: usize,
    recent_marks: VecDeque<Mark>,
    recent_values: usize,
    /// For how many faults the recent output has been kept.
    faults: usize,
}

impl BotOutput {
    pub fn log(&mut self, record: &mut SeatRecord, step: u32, text: &str) {
        let line = LogLine { step, text: clip(text, Limits::LINE_BYTES) };
        if self.logged_bytes < Limits::LOG_BYTES {
            self.logged_bytes += line.bytes();
            record.log.push(line);
            if self.logged_bytes >= Limits::LOG_BYTES {
                let text = format!(
                    "(the log is full at {} KB: from here on, only the lines before a fault are kept)",
                    Limits::LOG_BYTES >> 10
                );
                record.log.push(LogLine { step, text });
            }
            return;
        }
        self.recent_bytes += line.bytes();
        self.recent_lines.push_back(line);
        while self.recent_bytes > Limits::LOG_BYTES_BEFORE_FAULT
            && let Some(oldest) = self.recent_lines.pop_front()
        {
            self.recent_bytes -= oldest.bytes();
            self.dropped_lines += 1;
        }
    }

    pub fn mark(&mut self, record: &mut SeatRecord, mark: Mark) {
        if !marks_are_full(record.marks.len(), self.marked_values) {
            self.marked_values += mark.shape.values();
            return record.marks.push(mark);
        }
        self.recent_values += mark.shape.values();
        self.recent_marks.push_back(mark);
        while self.recent_values > Limits::MARK_VALUES_BEFORE_FAULT
            && let Some(oldest) = self.recent_marks.pop_front()
        {
            self.recent_values -= oldest.shape.values();
        }
    }

    /// Keeps what led up to a faulty decision: for the first few, and always for a forfeit.
    pub fn keep_recent(&mut self, record: &mut SeatRecord) {
        let is_empty = self.recent_lines.is_empty() && self.recent_marks.is_empty();
        if is_empty || self.faults >= Limits::FAULTS_WITH_OUTPUT && record.forfeit.is_none() {
            return;
        }
        self.faults += 1;
        if let Some(first) = self.recent_lines.front().filter(|_| self.dropped_lines > 0) {
            let text = format!("(lines dropped here: {})", self.dropped_lines);
            record.log.push(LogLine { step: first.step, text });
        }
        (self.recent_bytes, self.dropped_lines, self.recent_values) = (0, 0, 0);
        record.log.extend(self.recent_lines.drain(..));
        record.marks.extend(self.recent_marks.drain(..));
    }
}

fn marks_are_full(count: usize, values: usize) -> bool {
    count >= Limits::MARKS || values >= Limits::MARK_VALUES
}

impl Shape {
    /// Its size: one for itself, and one for each value and each part of a value.
    pub fn values(&self) -> usize {
        fn size(value: &Value) -> usize {
            match value {
                Value::Tuple(parts) | Value::Set(parts) | Value::Term(_, parts) => {
                    1 + parts.iter().map(size).sum::<usize>()
                }
                _ => 1,
            }
        }
        1 + self.attributes.iter().map(|(_, value)| size(value)).sum::<usize>()
    }
}

impl LogLine {
    /// What it takes of the limit, with its line feed.
    fn bytes(&self) -> usize {
        self.text.len() + 1
    }
}

impl SeatRecord {
    /// The step in which the log reached its limit.
    pub fn log_full_at(&self) -> Option<u32> {
        let mut bytes = 0;
        let fills = |line: &&LogLine| {
            bytes += line.bytes();
            bytes >= Limits::LOG_BYTES
        };
        self.log.iter().find(fills).map(|line| line.step)
    }

    /// The step in which the marks reached their limit.
    pub fn marks_full_at(&self) -> Option<u32> {
        let mut values = 0;
        let fills = |(mark, count): &(&Mark, usize)| {
            values += mark.shape.values();
            marks_are_full(*count, values)
        };
        self.marks.iter().zip(1..).find(fills).map(|(mark, _)| mark.step)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn past_the_limits_only_what_leads_up_to_a_few_faults_and_the_forfeit_is_kept() {
        let (mut output, mut record) = (BotOutput::default(), SeatRecord::default());
        for step in 1..=100 {
            for _ in 0..1000 {
                output.log(&mut record, step, "1234567");
                let shape = Shape {
                    kind: "disc".into(),
                    attributes: vec![("size".into(), Value::Int(1)); 19],
                };
                output.mark(&mut record, Mark { step, shape });
            }
            record.forfeit = (step == 100).then_some(step);
            if step >= 50 {
                output.keep_recent(&mut record);
            }
        }
        assert_eq!((record.log_full_at(), record.marks_full_at()), (Some(9), Some(10)));
        let late = |mut steps: Vec<u32>| {
            steps.dedup();
            steps.retain(|step| *step > 20);
            steps
        };
        let kept = [50, 51, 52, 53, 54, 100];
        assert_eq!(late(record.log.iter().map(|line| line.step).collect()), kept);
        assert_eq!(late(record.marks.iter().map(|mark| mark.step).collect()), kept);
        let note = record.log.iter().find(|line| line.step == 51).unwrap();
        assert_eq!(note.text, "(lines dropped here: 488)");
    }
}
