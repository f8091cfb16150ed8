FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/wellworn && /opt/wellworn/bin/pip install --no-cache-dir /source

FROM python:3.13-slim
COPY --from=build /opt/wellworn /opt/wellworn
RUN useradd --uid 8470 --create-home wellworn && install -d -o wellworn -m 700 /data
USER wellworn
# The cache holds the embedding model, and Neo4j's jars when NEO4J_URI is not set.
ENV PATH=/opt/wellworn/bin:$PATH WELLWORN_HOME=/data XDG_CACHE_HOME=/data/cache
VOLUME /data
EXPOSE 8470
HEALTHCHECK --interval=10s --timeout=5s --start-period=3m \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8470/healthz')"]
ENTRYPOINT ["wellworn"]
CMD ["serve", "--host", "0.0.0.0"]
