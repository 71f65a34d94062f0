"""Apache Spark behind as much of Databricks' Thrift interface as the driver uses."""

import json
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pyarrow as pa
from databricks.sql.thrift_api.TCLIService import TCLIService
from databricks.sql.thrift_api.TCLIService import ttypes as t
from pyspark.sql import SparkSession
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TTransport import TMemoryBuffer

PORT, FOLDER = int(sys.argv[1]), sys.argv[2]
OK = t.TStatus(t.TStatusCode.SUCCESS_STATUS)
SETTINGS = {
    "spark.ui.enabled": "false",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.host": "127.0.0.1",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.warehouse.dir": FOLDER,
}
spark = SparkSession.builder.master("local[2]").config(map=SETTINGS).getOrCreate()


def run(id, sql):
    spark.sparkContext.setJobGroup(id.hex(), "", interruptOnCancel=True)
    return spark.sql(sql).limit(200_000).toArrow()


def objects():
    names = (row[0] for row in spark.sql("SHOW DATABASES").collect())
    return [(name, one) for name in names for one in spark.catalog.listTables(name)]


def table_of(rows, width):
    columns = [pa.array([row.get(n) for row in rows], pa.string()) for n in range(width)]
    return pa.table(columns, [f"c{n}" for n in range(width)])


class Service:
    def __init__(self):
        self.work, self.pool = {}, ThreadPoolExecutor(8)

    def _start(self, call):
        id = uuid.uuid4().bytes
        self.work[id] = self.pool.submit(call, id)
        return t.TOperationHandle(t.THandleIdentifier(id, id), 0, True)

    def _of(self, request):
        return self.work[request.operationHandle.operationId.guid]

    def OpenSession(self, request):
        print("session", json.dumps(request.configuration), flush=True)
        if schema := request.initialNamespace and request.initialNamespace.schemaName:
            spark.sql(f"USE {schema}")
        return t.TOpenSessionResp(
            status=OK,
            serverProtocolVersion=t.TProtocolVersion.SPARK_CLI_SERVICE_PROTOCOL_V7,
            sessionHandle=t.TSessionHandle(t.THandleIdentifier(*[uuid.uuid4().bytes] * 2)),
            canUseMultipleCatalogs=True,
        )

    def ExecuteStatement(self, request):
        return t.TExecuteStatementResp(OK, self._start(lambda id: run(id, request.statement)))

    def GetTables(self, request):
        def read(_):
            kinds = (
                (s, one, "VIEW" if one.tableType == "VIEW" else "TABLE") for s, one in objects()
            )
            return table_of([{1: s, 2: one.name, 3: kind} for s, one, kind in kinds], 10)

        return t.TGetTablesResp(OK, self._start(read))

    def GetColumns(self, request):
        def read(_):
            rows = [
                {1: schema, 2: one.name, 3: c.name, 5: c.dataType, 11: c.description, 16: f"{n:04}"}
                for schema, one in objects()
                for n, c in enumerate(spark.catalog.listColumns(f"{schema}.{one.name}"))
            ]
            return table_of(rows, 23)

        return t.TGetColumnsResp(OK, self._start(read))

    def GetOperationStatus(self, request):
        state, work = t.TOperationState, self._of(request)
        if not wait([work], 0.1).done:
            return t.TGetOperationStatusResp(OK, state.RUNNING_STATE)
        if error := work.exception():
            return t.TGetOperationStatusResp(OK, state.ERROR_STATE, displayMessage=str(error))
        return t.TGetOperationStatusResp(OK, state.FINISHED_STATE)

    def GetResultSetMetadata(self, request):
        schema = self._of(request).result().schema
        kind = t.TTypeDesc([t.TTypeEntry(t.TPrimitiveTypeEntry(t.TTypeId.STRING_TYPE))])
        columns = [t.TColumnDesc(name, kind, n) for n, name in enumerate(schema.names)]
        return t.TGetResultSetMetadataResp(
            OK,
            t.TTableSchema(columns),
            resultFormat=t.TSparkRowSetType.ARROW_BASED_SET,
            arrowSchema=schema.serialize().to_pybytes(),
        )

    def FetchResults(self, request):
        batches = self._of(request).result().to_batches()
        parts = [t.TSparkArrowBatch(one.serialize().to_pybytes(), len(one)) for one in batches]
        rows, shape = t.TRowSet(0, [], arrowBatches=parts), self.GetResultSetMetadata(request)
        return t.TFetchResultsResp(OK, False, rows, resultSetMetadata=shape)

    def CancelOperation(self, request):
        print("cancelled", flush=True)
        # Spark cancels only the jobs that have begun, and the statement may still be in planning.
        while not wait([self._of(request)], 0.1).done:
            spark.sparkContext.cancelJobGroup(request.operationHandle.operationId.guid.hex())
        return t.TCancelOperationResp(OK)

    def CloseOperation(self, request):
        return t.TCloseOperationResp(OK)

    def CloseSession(self, request):
        return t.TCloseSessionResp(OK)


class Handler(BaseHTTPRequestHandler):
    processor = TCLIService.Processor(Service())

    def do_POST(self):
        asked, reply = self.rfile.read(int(self.headers["Content-Length"])), TMemoryBuffer()
        self.processor.process(TBinaryProtocol(TMemoryBuffer(asked)), TBinaryProtocol(reply))
        self.send_response(200 if self.headers["Authorization"].startswith("Bearer ") else 401)
        self.send_header("Content-Length", str(len(reply.getvalue())))
        self.end_headers()
        self.wfile.write(reply.getvalue())

    def log_message(self, *_):
        pass


ThreadingHTTPServer(("127.0.0.1", PORT), Handler).serve_forever()
