//! Rules with more states or a longer range, and rule files.

mod notations;
