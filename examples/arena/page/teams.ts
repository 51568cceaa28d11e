import type { Events } from "./game.js";

export type Team = Events["Chat"]["team"];

export const TEAMS: readonly Team[] = ["Ember", "Tide", "Moss"];
export const COLOURS: Record<Team, string> = { Ember: "#ff7a59", Tide: "#4cc2ff", Moss: "#9be564" };
