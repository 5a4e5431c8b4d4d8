export { MathAnswer, MathText, prepare } from "./MathText";
