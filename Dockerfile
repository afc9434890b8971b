# One image for the site, the workers, the scheduler and Label Studio. compose.yml gives each its command.
FROM python:3.11-slim-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        curl fonts-liberation libreoffice-writer tesseract-ocr tesseract-ocr-eng tesseract-ocr-osd tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-log-init --create-home --home-dir /var/lib/lexiscan lexiscan

ENV LEXISCAN_STUDIO_ENVIRONMENTS=/opt/label-studio LEXISCAN_ENCODERS=/opt/encoders
ENV UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 UV_SYSTEM_PYTHON=1

# The libraries come first, so that a change to the code does not install them again.
# PyPI's PyTorch brings several GB of CUDA, which only the GPU worker needs.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
WORKDIR /src
COPY constraints.txt pyproject.toml ./
# On Arm, pycld2 has no wheel and is compiled.
RUN if [ "$(uname -m)" != x86_64 ]; then apt-get update && apt-get install --yes --no-install-recommends g++; fi \
    && pip install --no-cache-dir --constraint constraints.txt uv \
    && pip install --no-cache-dir --constraint constraints.txt --no-deps --index-url "$TORCH_INDEX" torch \
    && uv pip install --constraints constraints.txt --requirements pyproject.toml --extra fast-ocr

COPY . .
RUN uv pip install --no-deps . \
    && LEXISCAN_HOME=/tmp/home UV_SYSTEM_PYTHON=0 lexiscan service label-studio --install-only \
    && rm -rf /tmp/home

# The encoders are part of the image, so that no container downloads or converts one. ENCODERS=no leaves them out.
ARG ENCODERS=yes
RUN if [ "$ENCODERS" = yes ]; then \
        export LEXISCAN_HOME=/tmp/home HF_HOME=/tmp/hub \
        && lexiscan encoder && lexiscan encoder --multilingual \
        && chmod -R a+rX /opt/encoders && rm -rf /tmp/home /tmp/hub; \
    fi

USER 10001:10001
ENV HOME=/var/lib/lexiscan LEXISCAN_HOME=/var/lib/lexiscan
WORKDIR /var/lib/lexiscan
EXPOSE 8000
ENTRYPOINT ["tini", "--"]
CMD ["lexiscan", "--help"]
