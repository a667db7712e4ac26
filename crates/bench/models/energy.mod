/* A sparse energy system with many indices, for timing generation. Each technology makes one fuel
   and burns at most one, so nearly every tuple that a sum ranges over fails its condition. */

set REGION := 1..3;
set YEAR := 2025..2044;
set SLICE := 1..24;
set TECH := 1..60;
set FUEL := 1..20;
set MODE := 1..2;

set MAKES := setof{t in TECH, m in MODE} (t, (t + m) mod card(FUEL) + 1, m);
set BURNS := setof{t in TECH, m in MODE: t mod 3 = 0} (t, (7 * t + m) mod card(FUEL) + 1, m);

param output{t in TECH, f in FUEL, m in MODE} := if (t, f, m) in MAKES then 1 + t mod 5 / 10;
param demand{r in REGION, f in FUEL, s in SLICE, y in YEAR} :=
    10 + (r + 3 * f + 5 * s) mod 17 + (y - 2025) / 4;
param life{t in TECH} := 5 + t mod 11;
param build_cost{t in TECH} := 100 + 13 * t mod 71;
param run_cost{t in TECH, m in MODE} := 1 + (t + 2 * m) mod 9;

var build{REGION, TECH, YEAR} >= 0;
var capacity{REGION, TECH, YEAR} >= 0;
var run{REGION, TECH, MODE, SLICE, YEAR} >= 0;

minimize cost:
    sum{r in REGION, t in TECH, y in YEAR} 0.95 ^ (y - 2025) * (
        build_cost[t] * build[r, t, y]
        + sum{m in MODE, s in SLICE} run_cost[t, m] * run[r, t, m, s, y]);

s.t. standing{r in REGION, t in TECH, y in YEAR}:
    capacity[r, t, y] = sum{v in YEAR: v <= y and y - v < life[t]} build[r, t, v];

s.t. within_capacity{r in REGION, t in TECH, s in SLICE, y in YEAR}:
    sum{m in MODE} run[r, t, m, s, y] <= capacity[r, t, y];

s.t. balance{r in REGION, f in FUEL, s in SLICE, y in YEAR}:
    sum{t in TECH, m in MODE: (t, f, m) in MAKES} output[t, f, m] * run[r, t, m, s, y]
    - sum{t in TECH, m in MODE: (t, f, m) in BURNS} 0.4 * run[r, t, m, s, y]
    >= demand[r, f, s, y];

end;
