//! One module per command, each with its `Args` and a `run`.

macro_rules! commands {
    ($($module:ident => $variant:ident,)*) => {
        #[derive(clap::Subcommand)]
        pub enum Command {
            $($variant(Box<$module::Args>),)*
        }

        impl Command {
            pub fn run(self) -> anyhow::Result<()> {
                match self {
                    $(Command::$variant(args) => $module::run(*args),)*
                }
            }
        }
    };
}

mod autograder;
mod bench;
mod check;
mod compare;
mod completions;
mod course;
mod describe;
mod grade;
mod graph;
mod list;
mod merge;
mod new;
mod perft;
mod play;
mod replay;
mod rerun;
mod resume;
mod serve;
mod solve;
mod test;
mod test_bot;
pub mod tournament;
mod walk;
mod watch;

// In the order of `agon --help`.
commands! {
    play => Play,
    watch => Watch,
    replay => Replay,
    rerun => Rerun,
    resume => Resume,
    serve => Serve,
    tournament => Tournament,
    course => Course,
    merge => Merge,
    compare => Compare,
    grade => Grade,
    autograder => Autograder,
    list => List,
    new => New,
    describe => Describe,
    check => Check,
    test => Test,
    walk => Walk,
    graph => Graph,
    solve => Solve,
    perft => Perft,
    bench => Bench,
    completions => Completions,
}
