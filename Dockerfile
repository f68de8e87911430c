FROM python:3.15-slim
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt "/source[s3]" \
    && rm -r /source \
    && useradd --system --create-home offerengine \
    && install -d -o offerengine /data
USER offerengine
ENV OFFERENGINE_HOME=/data PYTHONUNBUFFERED=1
EXPOSE 8080
ENTRYPOINT ["offerengine"]
CMD ["serve", "--host", "0.0.0.0"]
