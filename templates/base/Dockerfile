FROM node:22-slim AS build
WORKDIR /app
COPY . .
RUN npm install
RUN npm run build

# The built server holds its widgets and dependencies, so nothing is installed here.
# Run it with ALLOWED_HOSTS set to its public name.
FROM node:22-slim
WORKDIR /app
COPY --from=build /app/dist/server.mjs .
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000
USER node
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
CMD ["node", "server.mjs"]
