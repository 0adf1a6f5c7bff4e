export { multiplex as withDoorway } from "./hosts/multiplex.ts";
