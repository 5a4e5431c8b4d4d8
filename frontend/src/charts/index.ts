export { BarChart } from "./BarChart";
export { Charts } from "./Frame";
export { LineChart, type Point, withInterval } from "./LineChart";
