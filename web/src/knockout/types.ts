// The page's data, as `agon_course::knockout` writes it.

export interface Knockout {
  title: string;
  elimination: "single" | "double";
  best_of: number;
  extra_pairs: number;
  ties: Tie[];
}

export interface Tie {
  number: number;
  section: "upper" | "lower" | "final";
  round: number;
  title: string;
  sides: Side[];
  winner: string;
  decided_by: "matches" | "extra_matches" | "seeding";
  matches: Match[];
}

export interface Side {
  bot: string;
  seed: number;
  from: { seed?: number; winner_of?: number; loser_of?: number };
}

export interface Match {
  bots: string[];
  winner: string | null;
}

/** A frame that is to show a match, and the name of that match's page. */
export type MatchRequest = { frame: HTMLIFrameElement; file: string };
