package main

import (
	"context"
	"net"
	"runtime"
	"runtime/debug"

	"google.golang.org/grpc"
	"oci-autoscaler-provider/tests/bench/pb"
)

// nothing reads no request and writes an empty reply.
type nothing struct{}

func (nothing) Marshal(any) ([]byte, error) { return nil, nil }
func (nothing) Unmarshal([]byte, any) error { return nil }
func (nothing) Name() string                { return "proto" }

// serveFloor answers every call with an empty message, as fast as grpc-go can.
func serveFloor(address string) {
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400)
	schema := pb.File_protos_externalgrpc_proto.Services().Get(0)
	service := &grpc.ServiceDesc{ServiceName: string(schema.FullName())}
	for i := range schema.Methods().Len() {
		service.Methods = append(service.Methods, grpc.MethodDesc{MethodName: string(schema.Methods().Get(i).Name()),
			Handler: func(any, context.Context, func(any) error, grpc.UnaryServerInterceptor) (any, error) {
				return nothing{}, nil
			}})
	}
	// A fixed window saves the pings that size it.
	floor := grpc.NewServer(grpc.ForceServerCodec(nothing{}), grpc.NumStreamWorkers(1), grpc.InitialWindowSize(1<<24), grpc.InitialConnWindowSize(1<<24))
	floor.RegisterService(service, nil)
	panic(floor.Serve(got(net.Listen("tcp", address))))
}
