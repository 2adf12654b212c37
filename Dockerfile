FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN make build

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends libxml2 ca-certificates \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --system --uid 10001 --create-home --home-dir /var/lib/ketch ketch
COPY --from=build /src/bin/ketch /usr/local/bin/ketch
USER ketch
ENV KETCH_LISTEN=:8080 KETCH_DATA=/var/lib/ketch
VOLUME /var/lib/ketch
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s CMD ["ketch", "health"]
ENTRYPOINT ["ketch"]
CMD ["serve"]
