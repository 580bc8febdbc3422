# One image for the Sail server and its workers. Build it from the repository's root:
#   docker build -f deploy/Dockerfile -t invoice-assets .
FROM python:3.12-slim
RUN pip install --no-cache-dir uv
WORKDIR /app
COPY pyproject.toml uv.lock README.md LICENSE ./
COPY invoice_assets invoice_assets
RUN uv sync --locked --no-dev --no-editable --no-cache --extra s3 --extra heic
RUN useradd --create-home --uid 10001 sail
USER 10001
ENV PATH="/app/.venv/bin:$PATH"
# Sail starts its worker pods with this entry point.
ENTRYPOINT ["sail"]
