package wire

import (
	"context"
	"errors"

	"connectrpc.com/connect"
	collectorpb "go.opentelemetry.io/proto/slim/otlp/collector/trace/v1"
	"google.golang.org/genproto/googleapis/rpc/code"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/protobuf/types/known/emptypb"
)

var kindsByCode = map[code.Code]FailureKind{
	code.Code_CANCELLED: Busy, code.Code_DEADLINE_EXCEEDED: Busy, code.Code_ABORTED: Busy,
	code.Code_OUT_OF_RANGE: Busy, code.Code_UNAVAILABLE: Busy, code.Code_DATA_LOSS: Busy,
	code.Code_INVALID_ARGUMENT: BadData, code.Code_RESOURCE_EXHAUSTED: BadData,
	code.Code_UNAUTHENTICATED: Denied, code.Code_PERMISSION_DENIED: Denied,
	code.Code_UNIMPLEMENTED: Unsupported,
}

// overGRPC uses Connect's client, which speaks gRPC through net/http, and so shares TLS and proxies with overHTTP.
func (e *endpoint) overGRPC() attempt {
	options := []connect.ClientOption{connect.WithGRPC(), connect.WithReadMaxBytes(maxResponse)}
	if e.gzip {
		options = append(options, connect.WithSendGzip())
	}
	client := connect.NewClient[emptypb.Empty, collectorpb.ExportTraceServiceResponse](e, e.url.String(), options...)
	return func(ctx context.Context, request []byte) (Receipt, error) {
		message := new(emptypb.Empty)
		message.ProtoReflect().SetUnknown(request) // which is sent as it is
		response, err := client.CallUnary(ctx, connect.NewRequest(message))
		if status, ok := errors.AsType[*connect.Error](err); ok && connect.IsWireError(err) {
			return Receipt{}, grpcFailure(status)
		} else if err != nil {
			return Receipt{}, err
		}
		return receiptOf(response.Msg), nil
	}
}

func grpcFailure(status *connect.Error) *Failure {
	number := code.Code(status.Code())
	failure := &Failure{Kind: kindsByCode[number], text: "answers " + number.String(), detail: status.Message()}
	for _, detail := range status.Details() {
		value, _ := detail.Value() // one that cannot be read is no RetryInfo
		if info, ok := value.(*errdetails.RetryInfo); ok {
			failure.retryAfter = info.RetryDelay.AsDuration()
			if number == code.Code_RESOURCE_EXHAUSTED {
				failure.Kind = Busy
			}
		}
	}
	return failure
}
