mod bot;

/// Write a starting point
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  agon new bot snake              A Lua bot that already plays, in snake-bot/
  agon new bot snake --lang cpp   The same in C++, with a header made from the rules")]
pub struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(clap::Subcommand)]
enum What {
    Bot(bot::Args),
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.what {
        What::Bot(args) => bot::run(args),
    }
}
