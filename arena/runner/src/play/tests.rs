use std::ops::ControlFlow;

use agon_core::{Ending, FaultKind};
use agon_scripting::Submission;

use super::*;
use crate::worker::{Activity, WorkerPosition};

const DICE: &str = "local moves = game.legal() print(#moves) return moves[math.random(#moves)]";

fn bot(body: &str) -> NamedBot {
    NamedBot::new("bot", Submission::single("bot.lua", format!("function decide(game) {body} end")))
}

fn connect4() -> (Arc<dyn Game>, Setup) {
    (crate::rules::load("connect4", &[]).unwrap(), Setup::in_process(Limits::DEFAULT))
}

fn live(bots: &[NamedBot], opening: Option<(&Record, u32)>, last_step: u32) -> Record {
    let (game, setup) = connect4();
    let players = bots.iter().cloned().map(Player::Bot).collect();
    let mut watch = |_: &mut dyn Machine, record: &Record| match record.steps < last_step {
        true => ControlFlow::Continue(()),
        false => ControlFlow::Break(()),
    };
    let live = Live { seed: Seed(1), players, opening, tick: None };
    let record = play_live(&game, setup, live, &mut watch).unwrap();
    Playback::verify(&*game, &mut *game.machine(), &record).unwrap();
    record
}

fn whole(bots: &[NamedBot]) -> Record {
    let (game, setup) = connect4();
    Runner::new(game, setup).play(MatchJob::new(Seed(1), bots.to_vec())).unwrap()
}

#[test]
fn a_live_match_is_the_same_as_one_played_whole() {
    for other in [DICE, "game.move = 3 error('no')", "return 99", "end end"] {
        let bots = [bot(DICE), bot(other)];
        assert_eq!(live(&bots, None, u32::MAX), whole(&bots), "{other}");
    }
    let cut = live(&[bot(DICE), bot(DICE)], None, 3);
    assert_eq!((cut.steps, cut.ending), (3, Ending::StepLimit));
}

#[test]
fn other_bots_play_on_from_a_replay() {
    let earlier = whole(&[bot(DICE), bot(DICE)]);
    let last = bot("local moves = game.legal() return moves[#moves]");
    let record = live(&[last.clone(), last], Some((&earlier, 4)), u32::MAX);
    let moves = |record: &Record| -> Vec<String> {
        record.moves.iter().map(|index| record.move_texts[*index as usize].clone()).collect()
    };
    assert_eq!(moves(&record)[..4], moves(&earlier)[..4]);
    assert_eq!(moves(&record)[4..6], ["7", "7"]);
}

#[test]
fn a_rerun_repeats_a_bot_and_shows_where_another_would_differ() {
    let (game, setup) = connect4();
    let record = whole(&[bot(DICE), bot(DICE)]);
    let again = rerun(&game, setup, &record, 1, bot(DICE), u32::MAX).unwrap();
    assert_eq!(
        (&again.seat.log, &again.seat.decisions),
        (&record.seats[1].log, &record.seats[1].decisions)
    );
    assert!(again.choices.iter().all(|choice| choice.chosen.as_ref() == Some(&choice.recorded)));
    let other = rerun(&game, setup, &record, 1, bot("return 1"), 4).unwrap();
    let chosen: Vec<_> = other.choices.iter().map(|c| (c.step, c.chosen.as_deref())).collect();
    assert_eq!(chosen, [(2, Some("1")), (4, Some("1"))]);
}

#[test]
fn a_workers_record_is_not_taken_on_trust() {
    let (game, setup) = connect4();
    let job = MatchJob::new(Seed(1), vec![bot(DICE), bot(DICE)]);
    let honest = whole(&job.bots);
    let mut runner = Runner::new(game, setup);
    let mut check = |forge: fn(&mut Record)| {
        let mut played =
            Played { record: honest.clone(), times: vec![Duration::ZERO; 2], moved: vec![true; 2] };
        forge(&mut played.record);
        runner
            .check(Reply::Played(vec![played]), &[((), job.clone())])
            .err()
            .map(|flaw| flaw.to_string())
    };
    assert_eq!(check(|_| ()), None);
    assert!(check(|record| record.seats.swap(0, 1)).unwrap().contains("scores differ"));
    assert!(check(|record| record.seed.0 += 1).unwrap().contains("another match"));
    assert!(check(|record| record.moves.truncate(3)).unwrap().contains("lacks a move"));
}

/// Per seat, the step and kind of its forfeit after these failures. `None` if the match is given up.
fn forfeits_after(
    cause: FailureCause,
    failures: &[(usize, u32, Activity)],
) -> Option<Vec<Option<(u32, FaultKind)>>> {
    let job = MatchJob::new(Seed(1), vec![bot(""), bot("")]);
    let mut history = FailureHistory::new(2);
    for (seat, step, activity) in failures.iter().copied() {
        let position = Some(WorkerPosition { order: 0, seat, step, activity });
        history.add(WorkerFailure { cause: cause.clone(), position }, &job).ok()?;
    }
    let forfeits = history.forced_forfeits().iter();
    Some(forfeits.map(|forced| forced.as_ref().map(|it| (it.step, it.stop.kind))).collect())
}

#[test]
fn only_two_failures_in_one_decision_are_charged_to_a_bot() {
    let after = |failures: &[_]| forfeits_after(FailureCause::Memory, failures);
    let (running, rules) = (Activity::Running, Activity::Rules);
    assert_eq!(after(&[(1, 4, running); 2]), Some(vec![None, Some((4, FaultKind::Memory))]));
    assert_eq!(after(&[(1, 4, running), (1, 6, running), (0, 4, running)]), Some(vec![None, None]));
    assert_eq!(after(&[(1, 4, rules); 2]), Some(vec![None, None]));
    assert_eq!(after(&[(1, 4, rules); 10]), None);
}

#[test]
fn a_failure_of_the_host_is_never_charged_however_often_it_comes() {
    let killed = FailureCause::Killed(Default::default());
    for cause in [FailureCause::HostMemory, FailureCause::Frozen, killed] {
        let failures = [(1, 4, Activity::Running); 10];
        assert_eq!(forfeits_after(cause.clone(), &failures[..9]), Some(vec![None, None]));
        assert_eq!(forfeits_after(cause, &failures), None);
    }
}
