package components

import (
	"encoding"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
)

// WithState gives r a label and, as [Request.SetPayload] does, a value for the
// next parser. It returns r:
//
//	resp.Follow(href).WithState("reviews", product)
//
// If the value cannot be kept, Err says why, and a crawler reports a failure.
func (r *Request) WithState(label string, state any) *Request {
	r.Label, r.err = label, r.SetPayload(state)
	return r
}

// Err returns the error of [Request.WithState], if there was one.
func (r *Request) Err() error { return r.err }

// SetPayload attaches v, as JSON, for [Payload] to read from the response. It
// typically carries a half-built item to its detail page. A value with an
// unexported field, which would be lost, is an error.
//
// A request with a payload that cannot be fetched is a failure, never a mere
// broken link. Payloads do not tell requests apart: if items can share a detail
// page, give each request its own Key, or set Again.
func (r *Request) SetPayload(v any) error {
	data, err := json.Marshal(v)
	if err == nil {
		err = checkExported(reflect.ValueOf(v))
	}
	if err != nil {
		return fmt.Errorf("set payload: %w", err)
	}
	r.Payload = data
	return nil
}

// Payload returns the value that was attached to the response's request.
func Payload[T any](resp *Response) (T, error) { return PayloadOf[T](resp.Request) }

// PayloadOf returns the value that was attached to a request.
func PayloadOf[T any](req *Request) (T, error) {
	var v T
	if req == nil || len(req.Payload) == 0 {
		return v, errors.New("the request has no payload")
	}
	if err := json.Unmarshal(req.Payload, &v); err != nil {
		return v, fmt.Errorf("read payload: %w", err)
	}
	return v, nil
}

// checkExported reports a field within v that encoding/json leaves out unasked.
// v has been marshalled, so it has no cycle.
func checkExported(v reflect.Value) error {
	if !v.IsValid() || marshalsItself(v.Type()) {
		return nil
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return checkExported(v.Elem())
	case reflect.Slice, reflect.Array, reflect.Map:
		if elem := v.Type().Elem().Kind(); elem == reflect.String || elem <= reflect.Complex128 {
			return nil
		}
		for _, elem := range v.Seq2() {
			if err := checkExported(elem); err != nil {
				return err
			}
		}
	case reflect.Struct:
		return checkFields(v)
	}
	return nil
}

func checkFields(v reflect.Value) error {
	for field, value := range v.Fields() {
		promotes := field.Anonymous && reflect.Indirect(value).Kind() == reflect.Struct
		switch {
		case field.Name == "_", field.Tag.Get("json") == "-":
		case !field.IsExported() && !promotes:
			return fmt.Errorf(`field %s of %s is unexported and would be lost; export it, or tag it json:"-"`, field.Name, v.Type())
		default:
			if err := checkExported(value); err != nil {
				return err
			}
		}
	}
	return nil
}

func marshalsItself(t reflect.Type) bool {
	if t.Kind() != reflect.Pointer {
		t = reflect.PointerTo(t)
	}
	return t.Implements(reflect.TypeFor[json.Marshaler]()) || t.Implements(reflect.TypeFor[encoding.TextMarshaler]())
}
