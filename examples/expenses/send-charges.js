import { sendCharge } from "./card-provider.js";

const { PUBLIC_URL, WEBHOOK_SECRET } = process.env;
const merchants = ["Café", "Taxi", "Hotel", "Bookshop", "Train", "Stationery", "Lunch"];

for (const [index, merchant] of merchants.entries()) {
  const charge = { id: `sample-${index}`, merchant, cents: 450 + index * 1275 };
  console.log(merchant, (await sendCharge(PUBLIC_URL, charge, WEBHOOK_SECRET)).status);
}
