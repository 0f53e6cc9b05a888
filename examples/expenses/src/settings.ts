export const publicOrigin = new URL(process.env.PUBLIC_URL ?? "http://127.0.0.1:3000").origin;
export const dataFolder = process.env.DATA_FOLDER ?? "data";
export const webhookSecret = process.env.WEBHOOK_SECRET;
