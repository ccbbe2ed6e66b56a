//! Times as teachers write and read them.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

#[derive(Debug, thiserror::Error)]
pub enum TimeError {
    #[error("`{0}` is not a date and a time; write the year first, as in \"2027-03-14 23:59\"")]
    Unreadable(String),
    #[error("there is no time zone called `{name}`; {hint}")]
    UnknownZone { name: String, hint: String },
    #[error(
        "`{0}` needs a time zone; write one at the top of course.toml, as in time_zone = \
         \"Europe/Berlin\""
    )]
    NoZone(String),
    #[error(
        "the clocks change at `{0}`, so that time comes twice or never; choose another, or add its \
         offset, as in \"2027-10-31 02:30+02:00\""
    )]
    Ambiguous(String),
}

pub fn time_zone(name: &str) -> Result<TimeZone, TimeError> {
    TimeZone::get(name).map_err(|_| {
        let known = Vec::from_iter(jiff::tz::db().available().map(|name| name.to_string()));
        let in_city = known.iter().map(String::as_str).find(|zone| {
            zone.rsplit('/').next().is_some_and(|city| city.eq_ignore_ascii_case(name))
        });
        let hint = match in_city.or(agon_core::closest(name, known.iter().map(String::as_str))) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if known.is_empty() => "install this system's `tzdata` package".to_owned(),
            None => "write a name such as \"America/New_York\"".to_owned(),
        };
        TimeError::UnknownZone { name: name.to_owned(), hint }
    })
}

/// Reads a time such as `2027-03-14 23:59`, which may end in an offset or in the name of a time
/// zone, and is otherwise in `zone`. A date alone means the end of that day.
pub fn parse_time(text: &str, zone: Option<&TimeZone>) -> Result<Timestamp, TimeError> {
    let text = text.trim();
    if let Ok(exact) = text.parse() {
        return Ok(exact);
    }
    let named = text.strip_suffix(']').and_then(|text| text.rsplit_once('['));
    let named =
        named.or(text.rsplit_once(' ').filter(|(_, end)| end.starts_with(char::is_alphabetic)));
    let local = named.map_or(text, |(local, _)| local.trim_end());
    let time = match local.contains([' ', 'T', 't']) {
        true => local.parse::<DateTime>().ok(),
        false => format!("{}T23:59:59", local.parse::<Date>().map_or("", |_| local)).parse().ok(),
    };
    let time = time.ok_or_else(|| TimeError::Unreadable(text.to_owned()))?;
    let zone = match named {
        Some((_, name)) => time_zone(name)?,
        None => zone.ok_or_else(|| TimeError::NoZone(text.to_owned()))?.clone(),
    };
    let moment = zone.to_ambiguous_timestamp(time).unambiguous();
    moment.map_err(|_| TimeError::Ambiguous(text.to_owned()))
}

/// To the second, with the zone's offset, so that [`parse_time`] reads it back anywhere.
pub fn show_time(time: Timestamp, zone: &TimeZone) -> String {
    time.to_zoned_datetime(zone.clone()).strftime("%Y-%m-%d %H:%M:%S%:z").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_is_read_in_its_own_zone_or_else_in_the_courses() {
        let berlin = time_zone("Europe/Berlin").unwrap();
        for (text, expected) in [
            ("2027-01-15 23:59", "2027-01-15T22:59:00Z"),
            ("2027-07-15T23:59:30", "2027-07-15T21:59:30Z"),
            ("2027-01-15", "2027-01-15T22:59:59Z"),
            ("2027-01-15 12:00 America/New_York", "2027-01-15T17:00:00Z"),
            ("2027-01-15T12:00[Asia/Tokyo]", "2027-01-15T03:00:00Z"),
            ("2027-10-31 02:30+02:00", "2027-10-31T00:30:00Z"),
            ("2027-10-31 02:30", "the clocks change"),
            ("2027-03-28 02:30", "the clocks change"),
            ("01/02/2027", "write the year first"),
            ("2027-02-30 10:00", "write the year first"),
            ("2027-01-15 12:00 Europe/Berln", "did you mean `Europe/Berlin`?"),
        ] {
            let read = parse_time(text, Some(&berlin));
            let shown = read.as_ref().map_or_else(ToString::to_string, ToString::to_string);
            assert!(shown.contains(expected), "{text}: {shown}");
            if let Ok(time) = read {
                assert_eq!(parse_time(&show_time(time, &berlin), None).unwrap(), time);
            }
        }
        assert!(matches!(parse_time("2027-01-15 23:59", None), Err(TimeError::NoZone(_))));
    }
}
