/* The price of work that comes in rare, large pieces, such as doubling a table.

   One piece can be worth more than a decision's fuel, although it is small beside all the
   instructions that filled the table. So each unit of fuel that a bot spends earns it some credit,
   and such work costs fuel only when the credit is used up. The host's time stays in proportion to
   the fuel. */

/* The tightest loop that fills a table needs three. */
#define CREDIT_PER_UNIT 4
/* The most credit is one unit for so many bytes that the bot holds, which lets all of it double
   twice. More would let a bot save up for one very slow decision. */
#define BYTES_PER_CREDIT 4

typedef struct GrowthCredit {
  int64_t units;
  /* The fuel that was left when `units` was last brought up to date. */
  int64_t fuel_then;
} GrowthCredit;

/* Adds what the fuel that was spent since the last call has earned. */
static inline void earn_credit(GrowthCredit *credit, size_t bytes_held) {
  int64_t fuel = meter.fuel > 0 ? meter.fuel : 0, most = bytes_held / BYTES_PER_CREDIT;
  int64_t spent = credit->fuel_then - fuel;
  if (spent > 0) credit->units += CREDIT_PER_UNIT * (spent < most ? spent : most);
  if (credit->units > most) credit->units = most;
  credit->fuel_then = fuel;
}

/* Pays with credit, and the rest with fuel. Gives the credit that it took. */
static int64_t pay_with_credit(GrowthCredit *credit, size_t bytes_held, int64_t price) {
  earn_credit(credit, bytes_held);
  int64_t covered = price < credit->units ? price : credit->units;
  credit->units -= covered;
  charge(price - covered);
  return covered;
}
