# tonewise on Debian 12, by the README's two commands. See docs/building.md.
FROM debian:12
ENV TONEWISE_PORTABLE=ON
COPY . /opt/tonewise
WORKDIR /opt/tonewise
RUN scripts/run solve inputs/adsl-near-far.yaml -o out
RUN scripts/test
WORKDIR /data
ENTRYPOINT ["/opt/tonewise/build/tonewise"]
