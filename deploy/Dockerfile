# Untested: this image has never been built. From the project's root:
#   docker build -f deploy/Dockerfile -t bayeslab .
#   docker run -p 8501:8501 -v bayeslab:/var/lib/bayeslab bayeslab
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends nginx \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 bayeslab \
    && install --directory --owner bayeslab --mode 700 /var/lib/bayeslab

COPY . /src
RUN pip install --no-cache-dir -r /src/requirements.txt /src && rm -rf /src

USER 10001
WORKDIR /home/bayeslab
RUN bayeslab --warm

# Polls are kept here.
ENV BAYESLAB_STATE=/var/lib/bayeslab
VOLUME /var/lib/bayeslab

# For a sub-path, set this and not --base-path, so that the health check follows it. For example: /bayes
ENV STREAMLIT_SERVER_BASE_URL_PATH=""
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=10s --start-period=5m --retries=4 CMD ["python", "-c", \
    "import os, urllib.request as u; base = os.environ['STREAMLIT_SERVER_BASE_URL_PATH'].strip('/'); u.build_opener(u.ProxyHandler({})).open(f'http://127.0.0.1:8501/{base}'.rstrip('/') + '/ready', timeout=5)"]

ENTRYPOINT ["bayeslab", "--host", "0.0.0.0", "--port", "8501"]
CMD ["--workers", "2"]
